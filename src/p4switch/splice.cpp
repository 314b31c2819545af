#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/plain_text.hpp"
#include "base/process.hpp"
#include "p4switch/ports.hpp"

namespace interlock::p4switch {
namespace {

Finished run_ip(const std::string& commands) {
  return run_process({{"ip", "-json", "-force", "-batch", "-"}}, commands, std::chrono::minutes(1));
}

std::string require_ip(const std::string& commands) {
  const Finished run = run_ip(commands);
  if (run.status != 0) reject("ip: {}", trimmed(run.errors));
  return run.output;
}

// Routing daemons write back an interface's flags as they last saw them, so the flag NOARP will not do.
Path arp_setting(const std::string& name) { return Path("/proc/sys/net/ipv4/conf") / name / "arp_ignore"; }

}  // namespace

Splice::Splice(std::string name, std::string wire) : name_(std::move(name)), wire_(std::move(wire)) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_.").find(letter) != std::string_view::npos;
  };
  if (name_.empty() || !std::ranges::all_of(name_, is_plain))
    reject("'{}' is not the name of an interface", name_);
  const Json link = parse_json(require_ip(fmt::format("address show dev {}\n", name_)), "ip").at(0);
  if (link.value("link_type", "") != "ether" || link.contains("master"))
    reject("{} is not an Ethernet interface of its own", name_);
  const std::string address = link["address"];
  const bool up = std::ranges::count(link["flags"], Json("UP")) > 0;
  std::string settings = fmt::format("link set dev {} address {} mtu {} {}\n", name_, address,
                                     link["mtu"].dump(), up ? "up" : "down");
  for (const Json& held : link["addr_info"]) {
    if (held["scope"] != "link")
      settings += fmt::format("address replace {}/{} dev {}\n", held["local"].get<std::string>(),
                              held["prefixlen"].dump(), name_);
  }
  undoing_ =
      fmt::format("link set dev {0} down\nlink set dev {0} addrgenmode eui64\nlink set dev {0} name {1}\n",
                  wire_, name_) +
      settings;
  // With another address and no ARP, the wire's own network stack takes none of the packets.
  const std::string other = (address.starts_with("02") ? "06" : "02") + address.substr(2);
  arp_ignore_ = read_file(arp_setting(name_));
  try {
    if (!(std::ofstream(arp_setting(name_)) << "8" << std::flush))
      fail_system("cannot turn off ARP on " + name_);
    require_ip(
        fmt::format("link set dev {0} down\naddress flush dev {0}\nlink set dev {0} name {1} address {2}\n"
                    "link set dev {1} addrgenmode none\nlink set dev {1} up\n",
                    name_, wire_, other));
    outside_ = Port::on_interface(wire_);
    inside_ = Port::as_new_interface(name_);
    require_ip(settings);
  } catch (const Error&) {
    restore();
    throw;
  }
}

void Splice::restore() {
  inside_.reset();
  outside_.reset();
  run_ip(undoing_);
  std::ofstream(arp_setting(name_)) << arp_ignore_;
}

}  // namespace interlock::p4switch
