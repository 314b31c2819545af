#include "rollback/plan.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <sstream>

namespace interlock::rollback {
namespace {

Done step_named(std::string_view op) {
  static const std::vector<Done> steps = {{Kind::edit, "set", "restore"},
                                          {Kind::push, "push", "push"},
                                          {Kind::drain, "drain", "undrain"},
                                          {Kind::undrain, "undrain", "drain"},
                                          {Kind::prepare, "prepare", "unprepare"},
                                          {Kind::unprepare, "unprepare", "prepare"},
                                          {Kind::test, "test"},
                                          {Kind::irreversible, "wipe", "(wipe)"}};
  return *std::ranges::find(steps, op, &Done::op);
}

// Steps are words. Each may end in "!" if it failed or "=" if it found nothing to do, and in ":" and its
// devices.
std::string plan_for(const std::string& words) {
  std::vector<Done> log;
  std::istringstream input(words);
  for (std::string word; input >> word;) {
    const std::size_t colon = word.find(':');
    log.push_back(step_named(word.substr(0, word.find_first_of("!=:"))));
    for (const char device : colon == std::string::npos ? "x" : word.substr(colon + 1)) {
      log.back().effects.push_back(
          {{device}, word.find('!') == std::string::npos, word.find('=') != std::string::npos});
    }
  }
  std::string text;
  for (const Undo& undo : plan(log)) {
    text.append(log[undo.step].undo).append(undo.devices[0] == "x" ? "" : ":");
    for (const std::string& device : undo.devices) text += device == "x" ? "" : device;
    text += ' ';
  }
  return text;
}

TEST(Plan, EachPrefixOfTheFirmwareUpgrade) {
  EXPECT_EQ(plan_for("drain"), "undrain ");
  EXPECT_EQ(plan_for("drain set set"), "restore restore undrain ");
  EXPECT_EQ(plan_for("drain set set push"), "restore restore push undrain ");
  EXPECT_EQ(plan_for("drain set set push prepare test test!"), "unprepare restore restore push undrain ");
  EXPECT_EQ(plan_for("drain set set push prepare test test unprepare"), "restore restore push undrain ");
  EXPECT_EQ(plan_for("drain set set push prepare test test unprepare undrain"),
            "drain restore restore push undrain ");
}

// A log from the grammar of the paper's Table 1, with the rollback that the table gives it.
struct Derivation {
  std::string log;
  std::string undo;

  Derivation then(const Derivation& next) const { return {log + next.log, next.undo + undo}; }
};

std::string repeated(const std::string& word, unsigned times) {
  return times == 0 ? "" : word + repeated(word, times - 1);
}

Derivation whole_steps(std::mt19937& random, int depth) {
  const unsigned count = 1 + random() % 3;
  Derivation step = {"prepare " + repeated("test ", count) + "unprepare ", ""};
  if (const unsigned dice = random() % 3; dice == 0) {
    step = {repeated("set ", count) + "push ", repeated("restore ", count) + "push "};
  } else if (dice == 1 && depth > 0) {
    const Derivation inner = whole_steps(random, depth - 1);
    step = {"drain " + inner.log + "undrain ", "drain " + inner.undo + "undrain "};
  }
  return random() % 2 == 0 ? step : step.then(whole_steps(random, depth));
}

Derivation broken_steps(std::mt19937& random, int depth) {
  const unsigned count = random() % 3;
  Derivation step = {"prepare " + repeated("test ", count), "unprepare "};
  if (const unsigned dice = random() % 3; dice == 0) {
    step = {repeated("set ", count + 1), repeated("restore ", count + 1)};
  } else if (dice == 1 && depth > 0) {
    step = {"drain ", "undrain "};
    if (count > 0)
      step = step.then(count == 1 ? whole_steps(random, depth - 1) : broken_steps(random, depth - 1));
  }
  return random() % 2 == 0 ? step : whole_steps(random, depth).then(step);
}

TEST(Plan, AgreesWithTable1OnLogsThatItsGrammarParses) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const Derivation derived = i % 2 == 0 ? whole_steps(random, 2) : broken_steps(random, 2);
    ASSERT_EQ(plan_for(derived.log), derived.undo) << derived.log;
  }
}

TEST(Plan, LogsThatTheGrammarDoesNotParse) {
  EXPECT_EQ(plan_for("push"), "push ");
  EXPECT_EQ(plan_for("drain undrain"), "");
  EXPECT_EQ(plan_for("set drain"), "undrain restore ");
  EXPECT_EQ(plan_for("drain set undrain"), "restore ");
  EXPECT_EQ(plan_for("drain push undrain"), "drain push undrain ");
  EXPECT_EQ(plan_for("set push push"), "push restore push ");
  EXPECT_EQ(plan_for("test"), "");
  EXPECT_EQ(plan_for("prepare unprepare"), "");
  EXPECT_EQ(plan_for("prepare set push unprepare"), "prepare restore push unprepare ");
  EXPECT_EQ(plan_for("undrain"), "drain ");
  EXPECT_EQ(plan_for("drain wipe"), "(wipe) undrain ");
}

TEST(Plan, AFailedStepIsUndoneToo) {
  EXPECT_EQ(plan_for("set push!"), "restore push ");
  EXPECT_EQ(plan_for("drain!"), "undrain ");
  EXPECT_EQ(plan_for("prepare test unprepare!"), "unprepare ");
  EXPECT_EQ(plan_for("drain push undrain!"), "drain push undrain ");
}

TEST(Plan, ADeviceThatWasDrainedStaysDrained) {
  EXPECT_EQ(plan_for("drain= set push"), "restore push ");
  EXPECT_EQ(plan_for("drain= push undrain"), "drain push ");
}

TEST(Plan, EachDeviceGetsWhatItNeeds) {
  EXPECT_EQ(plan_for("drain:abc set:abc push:ab"), "restore:abc push:ab undrain:abc ");
  EXPECT_EQ(plan_for("set:a set:b push:ab"), "restore:b restore:a push:ab ");
  EXPECT_EQ(plan_for("set:a drain:b push:ab"), "push:b undrain:b restore:a push:a ");
}

}  // namespace
}  // namespace interlock::rollback
