#include "config/merge.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "config/guard.hpp"
#include "tests/support/errors.hpp"

namespace interlock::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

const Dialect& frr() { return frr_dialect(); }

std::string commands_of(const Edit& edit) {
  std::vector<Line> lines;
  std::ranges::transform(edit.removals, std::back_inserter(lines), negation);
  lines.insert(lines.end(), edit.additions.begin(), edit.additions.end());
  return fmt::to_string(fmt::join(commands_for(lines, frr()), "|"));
}

// A device that does exactly as it is told, and what Interlock knows of it.
struct Model {
  Configuration running;
  Pushed pushed;
  std::vector<std::string> overwritten;

  explicit Model(std::string_view text) : running(Configuration::parse(text)) {}

  std::string push(std::string_view text, const Owned& owned = {}) {
    const Merge merge(running, frr().read_template(text, frr()), owned, pushed, frr());
    overwritten = merge.overwritten();
    Configuration after = merge.edit().applied_to(running);
    const Json note = merge.record(after).to_note(mask_passwords);
    std::string commands = commands_of(merge.edit());
    running = std::move(after);
    pushed = Pushed::from_note(note, {&running});
    return commands;
  }
};

TEST(Template, NeedsNoIndentation) {
  const Configuration flat = frr().read_template(
      "router bgp 1\nneighbor 2001:DB8:0::1 remote-as 2\nnetwork 10.0.0.9/24\naddress-family ipv6\n"
      "neighbor 2001:db8::1 activate\nneighbor a remote-as 3\ninterface e0\ndescription  A:B::\nip route "
      "1.0.0.0/8 e0\n",
      frr());
  EXPECT_EQ(flat, Configuration::parse(R"(
router bgp 1
 neighbor 2001:db8::1 remote-as 2
 neighbor a remote-as 3
 address-family ipv4 unicast
  network 10.0.0.0/24
 address-family ipv6 unicast
  neighbor 2001:db8::1 activate
interface e0
 description A:B::
ip route 1.0.0.0/8 e0
)"));
}

TEST(Template, RefusesWhatVtyshWouldSplit) {
  const auto error_for = [](const std::string& value) {
    return testing::error_of([&] { frr().read_template("interface e0\n description " + value, frr()); });
  };
  EXPECT_THAT(error_for("a | include b"), HasSubstr("pipe"));
  EXPECT_THAT(error_for(std::string(5000, 'x')), HasSubstr("limit"));
  EXPECT_EQ(error_for("a|b ? # !"), "no error");
}

TEST(Merge, RemovesOnlyWhatItPushed) {
  Model device("ip route 1.0.0.0/8 e0\nroute-map A permit 10\n set metric 1\n");
  EXPECT_EQ(device.push("ip route 1.0.0.0/8 e0\nip route 2.0.0.0/8 e0\nroute-map A permit 10\n set tag 2\n"),
            "ip route 2.0.0.0/8 e0|route-map A permit 10| set tag 2|exit");
  EXPECT_EQ(device.push(""), "route-map A permit 10| no set tag 2|exit|no ip route 2.0.0.0/8 e0");
}

TEST(Merge, KeepsItsOwnSectionForAnothersLine) {
  Model device("");
  device.push("route-map A permit 10\n set tag 2\n");
  device.running.add("route-map A permit 10\nset metric 1");
  EXPECT_EQ(device.push(""), "route-map A permit 10| no set tag 2|exit");
}

TEST(Merge, ReplacesANeighboursAsInPlace) {
  Model device("router bgp 1\n neighbor a description by hand\n");
  device.push("router bgp 1\n neighbor a remote-as 2\n");
  EXPECT_EQ(device.push("router bgp 1\n neighbor a remote-as 3\n"),
            "router bgp 1| neighbor a remote-as 3|exit");
  EXPECT_EQ(device.push("router bgp 1\n"), "router bgp 1| no neighbor a|exit");
  EXPECT_THAT(device.overwritten, ElementsAre(HasSubstr("description by hand")));
}

TEST(Merge, OwnsWholeWordsButNeverTheDrain) {
  Model device("interface e1\n shutdown\ninterface e10\n shutdown\nrouter bgp 1\n bgp graceful-shutdown\n");
  EXPECT_EQ(device.push("", {{{"interface e1"}, {"router bgp"}}}), "interface e1| no shutdown|exit");
}

TEST(Merge, KeepsTheWrittenOrderOfAList) {
  Model device("ip prefix-list A seq 7 permit 9.0.0.0/8\n");
  device.push("ip prefix-list A permit 1.0.0.0/8\nip prefix-list A deny any\n");
  device.push(
      "ip prefix-list A permit 1.0.0.0/8\nip prefix-list A permit 2.0.0.0/8\nip prefix-list A deny any\n");
  EXPECT_THAT(
      device.running.lines(),
      ElementsAre("ip prefix-list A seq 7 permit 9.0.0.0/8", "ip prefix-list A seq 10 permit 1.0.0.0/8",
                  "ip prefix-list A seq 15 permit 2.0.0.0/8", "ip prefix-list A seq 20 deny any"));
}

TEST(Merge, SeesAHandChangeOnlyInWhatItManages) {
  Model device("");
  device.push("interface e0\n description ours\n");
  device.running.add("interface e0\nip address 1.1.1.1/32");
  device.push("interface e0\n description still ours\n");
  EXPECT_THAT(device.overwritten, IsEmpty());
  device.running = Configuration::parse("interface e0\n description theirs\n");
  device.push("interface e0\n description still ours\n");
  EXPECT_THAT(device.overwritten,
              ElementsAre("`interface e0 > description still ours` became `description theirs`"));
}

TEST(Pushed, HoldsNoPasswordYetKnowsItsLine) {
  Model device("router bgp 1\n neighbor a remote-as 2\n");
  device.push("router bgp 1\n neighbor a password hunter2\n");
  EXPECT_THAT(to_text(device.pushed.to_note(mask_passwords)), Not(HasSubstr("hunter2")));
  EXPECT_EQ(device.push("router bgp 1\n neighbor a password hunter2\n"), "");
  EXPECT_EQ(device.push(""), "router bgp 1| no neighbor a password hunter2|exit");
}

TEST(Guard, LetsOnlyReadsThrough) {
  for (const char* command : {"show ip route", "show run | include bgp"})
    EXPECT_TRUE(is_read_only(command)) << command;
  for (const char* command :
       {"", "clear bgp *", "show run\nreload", "show run | tee flash:x", "show x; reload", "shutdown now"}) {
    EXPECT_FALSE(is_read_only(command)) << command;
  }
}

}  // namespace
}  // namespace interlock::config
