#include "p4/run/stf.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "p4/run/control_plane.hpp"

namespace interlock::p4 {
namespace {

// A packet that left, or one that should. Those of one port are compared in order.
struct Departure {
  std::string digits;
  std::size_t packet;  // The input that caused it, or the last before the expectation.
  std::size_t line = 0;
};

struct PortLog {
  std::vector<Departure> seen, expected;
  bool anything_goes = false;
};

std::string_view take_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
  rest = trimmed(rest.substr(word.size()));
  return word;
}

std::string digits_in(std::string_view text, std::string_view also) {
  std::string digits = lower_case(text);
  std::erase_if(digits, [](char letter) { return letter == ' ' || letter == '\t'; });
  if (const std::size_t bad = digits.find_first_not_of(fmt::format("0123456789abcdef{}", also));
      bad != std::string::npos) {
    reject("expected hexadecimal digits, not '{:.20}'", digits.substr(bad));
  }
  return digits;
}

// An expectation is a prefix, unless it ends in $. A * is any digit.
std::optional<std::string> difference(std::string_view expected, std::string_view seen) {
  const bool whole = expected.ends_with('$');
  if (whole) expected.remove_suffix(1);
  const auto [wanted, got] =
      std::ranges::mismatch(expected, seen, [](char a, char b) { return a == '*' || a == b; });
  if (wanted != expected.end() && got != seen.end())
    return fmt::format("byte {} differs", (got - seen.begin()) / 2);
  if (wanted != expected.end() || (whole && got != seen.end()))
    return fmt::format("it has {} bytes, not {}", seen.size() / 2, expected.size() / 2);
  return std::nullopt;
}

void compare(std::int64_t port, const PortLog& log, Json& packets) {
  for (std::size_t i = 0; i < std::max(log.seen.size(), log.expected.size()); ++i) {
    Json& failures = packets[(i < log.seen.size() ? log.seen : log.expected)[i].packet]["failures"];
    if (i >= log.seen.size()) {
      failures.push_back(
          fmt::format("line {} expects a packet on port {}, but none came", log.expected[i].line, port));
    } else if (i >= log.expected.size()) {
      if (!log.anything_goes)
        failures.push_back(
            fmt::format("a packet that was not expected left port {}: {}", port, log.seen[i].digits));
    } else if (const auto how = difference(log.expected[i].digits, log.seen[i].digits)) {
      failures.push_back(fmt::format("on port {}, {}\n  line {} expects {}\n  but it is {}", port, *how,
                                     log.expected[i].line, log.expected[i].digits, log.seen[i].digits));
    }
  }
}

}  // namespace

std::string to_hex(std::string_view bytes) { return boost::algorithm::hex_lower(std::string(bytes)); }

Json run_stf(Switch& target, std::string_view text, std::string_view file,
             const std::function<std::vector<Packet>(const Packet&)>& process) {
  ControlPlane control(target);
  std::map<std::int64_t, PortLog> ports;
  Json packets = Json::array();
  for_each_command(text, file, [&](std::size_t number, std::string_view line) {
    std::string_view rest = line;
    const std::string verb = lower_case(take_word(rest));
    if (verb != "packet" && verb != "expect") return control.command(line);
    const std::int64_t port = parse_count(take_word(rest));
    const std::string digits = digits_in(rest, verb == "expect" ? "*$" : "");
    if (verb == "expect") {
      ports[port].anything_goes |= digits.empty();
      if (!digits.empty())
        ports[port].expected.push_back({digits, std::max<std::size_t>(packets.size(), 1) - 1, number});
      return;
    }
    if (digits.size() % 2 != 0) reject("the packet has an odd number of digits");
    Json outputs = Json::array();
    for (const Packet& output : process({port, boost::algorithm::unhex(digits)})) {
      ports[output.port].seen.push_back({to_hex(output.bytes), packets.size()});
      outputs.push_back({{"port", output.port}, {"data", to_hex(output.bytes)}});
    }
    packets.push_back({{"line", number}, {"port", port}, {"outputs", outputs}, {"failures", Json::array()}});
  });
  if (packets.empty() && !ports.empty()) reject("{}: it expects packets, but sends none", file);
  for (const auto& [port, log] : ports) compare(port, log, packets);
  for (Json& packet : packets) packet["passed"] = packet["failures"].empty();
  return {
      {"passed", std::ranges::all_of(packets, [](const Json& packet) { return packet["failures"].empty(); })},
      {"packets", packets}};
}

}  // namespace interlock::p4
