#include "p4switch/splice.hpp"

#include <fmt/format.h>
#include <net/if.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/plain_text.hpp"

namespace interlock::p4switch {
namespace {

// What the interface receives and sends goes to a tap, unless its mark shows that it has been through the
// switch. nftables can only send a frame, so one for the host is sent on its tap, where tc turns it round.
constexpr std::string_view kDiversion = R"(table netdev {wire} {{ flags owner;
  chain received {{ type filter hook ingress device "{interface}" priority -500;
    meta mark {mark} meta mark set 0 accept; fwd to "{wire}"; }};
  chain sent {{ type filter hook egress device "{interface}" priority 500;
    meta mark {mark} meta mark set 0 accept; fwd to "{host}"; }};
  chain to_wire {{ type filter hook ingress device "{wire}" priority 0;
    meta mark set {mark} fwd to "{interface}"; }};
  chain to_host {{ type filter hook ingress device "{host}" priority 0;
    meta mark set {mark} fwd to "{host}"; }};
}})";

constexpr std::string_view kTurnRound = R"(qdisc add dev {host} clsact
filter add dev {host} egress u32 match u32 0 0 indev {host} action mirred ingress redirect dev {interface}
)";

constexpr int kSwitchedMark = 0x7034;

std::string run_batch(const char* program, const std::string& commands) {
  Finished run = run_process({{program, "-json", "-batch", "-"}}, commands, std::chrono::minutes(1));
  if (run.status != 0) reject("{}: {}", program, trimmed(run.errors));
  return std::move(run.output);
}

Json ethernet_link(const std::string& name) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_.").find(letter) != std::string_view::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    reject("'{}' is not the name of an interface", name);
  Json link = parse_json(run_batch("ip", fmt::format("link show dev {}\n", name)), "ip").at(0);
  if (link.value("link_type", "") != "ether") reject("{} is not an Ethernet interface", name);
  return link;
}

// With the interface's own address, the kernel tells the host's frames from others' as the interface would.
Port tap_like(const Json& link, const std::string& name) {
  Port tap = Port::as_new_interface(name);
  std::ofstream(Path("/proc/sys/net/ipv6/conf") / name / "disable_ipv6")
      << "1";  // It would send frames itself.
  run_batch("ip", fmt::format("link set dev {} address {} mtu {} txqueuelen 10000 up\n", name,
                              link["address"].get<std::string>(), link["mtu"].dump()));
  return tap;
}

// An nft that stays until its input is closed.
Launch lasting_nft() {
  Launch launch = {{"nft", "--interactive"}, own_environment()};
  (*launch.environment)["HOME"] = "/dev/null";  // For its history.
  return launch;
}

// It reads a command to a line, and prints the list of tables only after it has added this one.
void add_table(Process& nft, std::string table) {
  constexpr int kPatienceMs = 60'000;
  std::ranges::replace(table, '\n', ' ');
  dprintf(nft.input.get(), "%s\nlist tables netdev\n", table.c_str());
  std::array streams = {pollfd{nft.errors.get(), POLLIN}, pollfd{nft.output.get(), POLLIN}};
  if (poll(streams.data(), streams.size(), kPatienceMs) <= 0) reject("nft does not answer");
  if (streams[0].revents == 0) return;
  nft.input.close();
  const std::string errors = read_all(nft.errors, "nft");
  std::string_view rest = errors;
  reject("nft cannot divert the frames: {}", take_line(rest));
}

}  // namespace

Splice::Splice(const std::string& interface) {
  const Json link = ethernet_link(interface);
  const std::string wire = "p4wire" + link["ifindex"].dump();
  const std::string host = "p4host" + link["ifindex"].dump();
  if (if_nametoindex(wire.c_str()) != 0) reject("a switch is in line on {} already", interface);
  wire_ = tap_like(link, wire);
  host_ = tap_like(link, host);
  const auto filled = [&](std::string_view text) {
    return fmt::format(fmt::runtime(text), fmt::arg("interface", interface), fmt::arg("wire", wire),
                       fmt::arg("host", host), fmt::arg("mark", kSwitchedMark));
  };
  run_batch("tc", filled(kTurnRound));
  add_table(rules_.emplace(lasting_nft()), filled(kDiversion));
}

}  // namespace interlock::p4switch
