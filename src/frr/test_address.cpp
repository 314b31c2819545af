// A test address lives in the kernel only, so it never reaches a saved configuration.

#include "base/error.hpp"
#include "config/pushed.hpp"
#include "frr/step.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

using device::Action;
using device::Outcome;

// Tells a test address from one that the router has for good, which must never be removed.
constexpr std::string_view kTestMetric = "metric 2544";

enum class Presence { absent, for_test, for_good };

struct TestAddress {
  std::string address;
  std::string interface;

  std::string command(bool add) const {
    const bool ipv6 = remote::mentions(address, ":");
    return fmt::format("ip address {} {} dev {}{}{}", add ? "add" : "del", address, interface,
                       add ? fmt::format(" {}", kTestMetric) : "", add && ipv6 ? " nodad" : "");
  }

  Presence presence(Router& router) const {
    const Ran ran = router.look(fmt::format("privileged ip -o address show dev {} to {}", interface,
                                            address.substr(0, address.find('/'))));
    if (ran.status != 0)
      fail(Error::Kind::failed, "cannot use {} on {}: {}", address, interface, trimmed(ran.output));
    if (trimmed(ran.output).empty()) return Presence::absent;
    return remote::mentions(ran.output, kTestMetric) ? Presence::for_test : Presence::for_good;
  }
};

bool needs_command(Presence presence, bool present) {
  return presence == (present ? Presence::absent : Presence::for_test);
}

// By default, from the block that RFC 2544 sets aside for tests.
TestAddress chosen_address(const Step& step) {
  const auto one = [&](const std::string& argument, const std::string& attribute, const std::string& usual) {
    const std::vector<std::string> names = step.names(argument, attribute);
    if (names.size() > 1) reject("`{}` must be one value for each device", argument);
    return names.empty() ? usual : names[0];
  };
  const std::uint64_t sum = config::checksum(step.request.call.device) >> 32;
  std::string address = one("address", "test_ip",
                            fmt::format("198.{}.{}.{}", 18 + sum % 2, sum / 2 % 256, 1 + sum / 512 % 254));
  if (!remote::mentions(address, "/")) address += remote::mentions(address, ":") ? "/128" : "/32";
  return {address, one("interface", "test_interface", "lo")};
}

void propose_address(const Step& step, bool present) {
  const TestAddress test = chosen_address(step);
  Json& assumed = step.editor.assumed();
  const std::string key = test.command(true);
  const Presence presence = assumed.contains(key) ? assumed[key].get<Presence>() : test.presence(step.router);
  const bool needed = needs_command(presence, present);
  assumed[key] = !needed ? presence : present ? Presence::for_test : Presence::absent;
  step.reply.outcome = needed ? Outcome::changed : Outcome::unchanged;
  step.reply.commands = needed ? test.command(present) + "\n" : "";
  step.reply.saved = to_text(
      {{"address", test.address}, {"interface", test.interface}, {"present", presence != Presence::absent}});
  step.reply.predicted = to_text(assumed);
}

}  // namespace

void set_test_address(const Step& step, bool present) {
  if (step.action() == Action::propose) return propose_address(step, present);
  const Json saved = Json::parse(step.request.call.saved);
  const TestAddress test = {saved.at("address"), saved.at("interface")};
  if (step.action() == Action::undo) present = saved.at("present");
  step.reply.outcome = Outcome::unchanged;
  if (!needs_command(test.presence(step.router), present)) return;
  step.reply.outcome = Outcome::changed;
  step.reply.commands = test.command(present) + "\n";
  const Ran ran = step.router.write("privileged " + test.command(present));
  if (needs_command(test.presence(step.router), present)) {
    fail(Error::Kind::failed, "`{}` had no effect: {}", test.command(present), trimmed(ran.output));
  }
}

}  // namespace interlock::frr
