#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/engine/world.hpp"
#include "tests/support/errors.hpp"

namespace interlock::testing {
namespace {

using ::testing::HasSubstr;

// At least two of the devices serve.
class TwoServe final : public network::Rulebook {
 public:
  std::optional<std::string> judge(const network::Draft& before, const network::Draft& after,
                                   std::span<const network::Doubt> doubts) override {
    return count(after, doubts) < 2 && count(after, {}) < count(before, {}) ? std::optional("two_serve")
                                                                            : std::nullopt;
  }

  void will_commit(const network::Draft& /*writes*/) override {}

 private:
  static int count(const network::Draft& view, std::span<const network::Doubt> doubts) {
    const auto out = [](const network::Record* state) {
      return state == nullptr || state->attributes.get("drained") == true;
    };
    return std::ranges::count_if(
        view.devices(region::Region::from_pattern(".+")), [&](const std::string& name) {
          return !out(view.device(name)) && std::ranges::none_of(doubts, [&](const network::Doubt& doubt) {
            return doubt.key == name && out(doubt.state);
          });
        });
  }
};

class Rules : public ::testing::Test {
 protected:
  Rules() { world.engine().set_rules(std::make_shared<TwoServe>()); }

  TaskId draining(const Names& devices, const engine::Options& options = {}) {
    const TaskId task = world.begin(options);
    world.act(task, "drain", devices);
    return task;
  }

  bool drained(const std::string& device) { return world.devices.show(device)["drained"]; }

  World world{{"a", "b", "c", "d"}};
};

TEST_F(Rules, AMoveThatBreaksOneByItselfIsRefusedUntouched) {
  const TaskId task = world.begin();
  EXPECT_EQ(error_of([&] { world.act(task, "drain", {"a", "b", "c"}); }), "it would break two_serve");
  EXPECT_EQ(world.commit(task)["failure"]["kind"], "refused");
  EXPECT_FALSE(drained("a"));
}

TEST_F(Rules, EditsAreJudgedAtTheCommit) {
  const TaskId task = world.begin();
  world.act(task, "remove", {"a", "b", "c"});
  EXPECT_EQ(world.commit(task)["state"], "aborted");
}

TEST_F(Rules, AReleaseCannotCommitWhatTheyRefused) {
  const TaskId task = world.begin();
  world.act(task, "start", {"d"});
  world.act(task, "remove", {"a", "b", "c"});
  EXPECT_EQ(world.commit(task)["state"], "held");
  EXPECT_EQ(error_of([&] { world.release(task); }), "it would break two_serve");
  EXPECT_EQ(world.release(task, {.override_rules = "a fire"})["overridden"], Json({"two_serve"}));
}

TEST_F(Rules, AnOverrideHoldsForOneRemedyAndEachReasonIsKept) {
  const TaskId task = world.begin();
  world.act(task, "start", {"d"});
  world.act(task, "remove", {"a", "b", "c"});
  world.commit(task);
  world.release(task, {.devices = engine::Selector{.names = {"a"}}, .override_rules = "a fire"});
  EXPECT_EQ(error_of([&] { world.release(task); }), "it would break two_serve");
  EXPECT_EQ(world.release(task, {.override_rules = "fire"})["override_rules"], "a fire; fire");
}

TEST_F(Rules, AReleaseMayRecordADrainThatOthersHaveSinceMadeTooMany) {
  const TaskId task = draining({"a"});
  world.abort(task);
  world.commit(draining({"b", "c"}, {.override_rules = "a fire"}));
  EXPECT_EQ(world.release(task)["state"], "released");
}

TEST_F(Rules, WhatAFailureBudgetLeavesToCommitIsJudgedByItself) {
  const TaskId task = world.begin({.failure_budget = 1});
  world.act(task, "add", {"e"});
  world.act(task, "remove", {"a", "b", "c"});
  world.fail_once("e", "push");
  world.act(task, "push", {"e"});
  EXPECT_EQ(world.commit(task)["failure"]["message"], "it would break two_serve");
  EXPECT_TRUE(world.stored().contains("a"));
}

TEST_F(Rules, ATakeOverDoesNotWaitForItsOwnLender) {
  const TaskId held = draining({"a", "b"});
  world.abort(held);
  EXPECT_THAT(error_of([&] { draining({"c"}, {.takes_over = held}); }), HasSubstr("is held, it would break"));
}

TEST_F(Rules, AFailedDrainStaysInDoubtThroughAFailedUndoingATakeOverAReleaseAndAnEdit) {
  world.fail_once("a", "drain");
  const TaskId task = world.begin();
  EXPECT_THROW(world.act(task, "drain", {"a"}), Error);
  world.abort(task);
  world.fail_once("a", "undrain");
  world.roll_back(task);
  const auto edit_and_drain = [&](const engine::Options& options) {
    const TaskId next = world.begin(options);
    world.act(next, "set x=1", {"a"});
    const std::string error = error_of([&] { world.act(next, "drain", {"b", "c"}); });
    world.abort(next);
    return error;
  };
  EXPECT_EQ(edit_and_drain({.takes_over = task}), "it would break two_serve");
  world.release(task);
  EXPECT_EQ(world.stored()["a"]["maybe"], Json({{"drained", true}}));
  EXPECT_EQ(edit_and_drain({}), "it would break two_serve");
}

TEST_F(Rules, ARollbackSeesWhatATakeOverDidToItsOwnDevices) {
  world.commit(draining({"b"}));
  const TaskId held = world.begin();
  world.act(held, "set x=1", {"a", "c"});
  world.act(held, "undrain", {"b"});
  world.abort(held);
  const TaskId emergency = draining({"a"}, {.takes_over = held});
  world.abort(emergency);
  world.commit(draining({"d"}, {.override_rules = "a fire"}));
  EXPECT_THAT(world.roll_back(held, {engine::Selector{.names = {"b"}}}).value("setback", ""),
              HasSubstr("two_serve"));
}

TEST_F(Rules, ARollbackTakesADeviceThatWasInDoubtAtItsWorst) {
  world.fail_once("a", "drain");
  const TaskId first = world.begin();
  EXPECT_THROW(world.act(first, "drain", {"a"}), Error);
  world.abort(first);
  world.release(first);
  const TaskId task = world.begin();
  world.act(task, "undrain", {"a"});
  world.act(task, "drain", {"b", "c"});
  world.abort(task);
  EXPECT_THAT(world.roll_back(task, {engine::Selector{.names = {"a"}}}).value("setback", ""),
              HasSubstr("two_serve"));
}

TEST_F(Rules, ADrainCannotBeDeniedByAnEdit) {
  EXPECT_THAT(error_of([&] { world.act(draining({"a"}), "set drained=false", {"a"}); }),
              HasSubstr("apply f_undrain"));
}

TEST_F(Rules, AMoveWaitsForAnotherTasksUnfinishedWork) {
  const TaskId first = draining({"a", "b"});
  const TaskId second = world.begin();
  EXPECT_THROW(world.act(second, "drain", {"c"}), Stuck);
  EXPECT_EQ(world.report(second)["waits_for"][0]["id"], first);
  EXPECT_EQ(world.report(second)["rule"], "two_serve");
  world.act(first, "undrain", {"a"});
  world.loop.run_for(Duration(1));
  EXPECT_TRUE(drained("c"));
}

TEST_F(Rules, AWaitEndsInRefusalIfTheOtherWorkCommits) {
  const TaskId first = draining({"a", "b"});
  const TaskId second = world.begin();
  EXPECT_THROW(world.act(second, "drain", {"c"}), Stuck);
  world.commit(first);
  EXPECT_EQ(world.commit(second)["failure"]["message"], "it would break two_serve");
}

TEST_F(Rules, AWaitTakesPartInDeadlocks) {
  const TaskId first = draining({"a", "b"});
  const TaskId second = world.begin();
  EXPECT_THROW(world.act(second, "drain", {"c"}), Stuck);
  EXPECT_THROW(world.act(first, "set x=1", {"c"}), Stuck);
  EXPECT_EQ(world.abort(second)["failure"]["kind"], "retry");
  EXPECT_EQ(world.commit(first)["state"], "committed");
}

TEST_F(Rules, AWriteInDoubtCountsAtItsWorstAlsoAfterRelease) {
  world.commit(draining({"a"}));
  world.fail_once("b", "drain");
  const TaskId failed = world.begin();
  EXPECT_THROW(world.act(failed, "drain", {"b"}), Error);
  world.abort(failed);
  world.restart();
  world.engine().set_rules(std::make_shared<TwoServe>());
  EXPECT_THAT(error_of([&] { draining({"c"}, {.lock_timeout = Duration(10)}); }), HasSubstr("timed out"));

  world.release(failed);
  EXPECT_EQ(error_of([&] { draining({"d"}); }), "it would break two_serve");
}

TEST_F(Rules, ARollbackGoesInWavesThatKeepThem) {
  const Json first = world.actual({"a", "b", "c", "d"});
  const TaskId task = draining({"a", "b"});
  for (const char* order : {"set firmware=2", "push", "undrain"}) world.act(task, order, {"a", "b"});
  world.abort(task);
  const TaskId other = draining({"c"});
  const TaskId last = draining({"d"});
  world.commit(other);
  world.abort(last);
  EXPECT_THAT(world.roll_back(task).value("setback", ""), HasSubstr("two_serve"));

  world.roll_back(last);
  EXPECT_EQ(world.roll_back(task)["state"], "rolled-back");
  EXPECT_EQ(world.actual({"a", "b"}), Json({{"a", first["a"]}, {"b", first["b"]}}));
  std::vector<std::size_t> wave_sizes;
  for (const Json& step : Json(world.report(task)["steps"])) {
    if (step["role"] == "undo" && step["op"] == "drain") wave_sizes.push_back(step["devices"].size());
  }
  EXPECT_EQ(wave_sizes, (std::vector<std::size_t>{1, 1}));
}

TEST_F(Rules, AnOverrideIsAuditedAndLaterMovesMayMendIt) {
  const Json report = world.commit(draining({"a", "b", "c", "d"}, {.override_rules = "fire"}));
  EXPECT_EQ(report["override_rules"], "fire");
  EXPECT_EQ(report["overridden"], Json({"two_serve"}));
  const TaskId mend = world.begin();
  world.act(mend, "undrain", {"a"});
  EXPECT_EQ(world.commit(mend)["state"], "committed");
}

}  // namespace
}  // namespace interlock::testing
