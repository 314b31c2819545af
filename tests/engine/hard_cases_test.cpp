#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/engine/world.hpp"
#include "tests/support/errors.hpp"

namespace interlock::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

const Names kAbc = {"a", "b", "c"};

engine::Remedy only(const Names& devices) { return {engine::Selector{.names = devices}}; }

// A task that drained and changed a, b and c, and is held.
TaskId held_task(World& world) {
  const TaskId task = world.begin();
  for (const char* order : {"drain", "set firmware=2", "push"}) world.act(task, order, kAbc);
  EXPECT_EQ(world.abort(task)["state"], "held");
  return task;
}

bool can_write(World& world, const std::string& device) {
  const TaskId task = world.begin({.lock_timeout = 1s});
  const std::string error = error_of([&] { world.act(task, "set probe=1", {device}); });
  world.abort(task);
  return error == "no error";
}

TEST(BlastRadius, WavesGrowTenfoldAndStopAtTheFirstFailure) {
  Names names;
  for (int i = 100; i < 250; ++i) names.push_back("d" + std::to_string(i));
  World world(names);
  world.fail_once("d105", "drain");
  const TaskId task = world.begin();
  EXPECT_EQ(error_of([&] { world.act(task, "drain", names); }),
            "drain failed on 1 of 150 devices: d105: simulated failure");
  EXPECT_THAT(error_of([&] { world.act(task, "undrain", names); }), HasSubstr("can write no more"));
  const Json report = world.commit(task);
  EXPECT_EQ(report["state"], "held");
  EXPECT_EQ(report["outcomes"]["changed"].size(), 10);
  EXPECT_EQ(report["outcomes"]["not-attempted"].size(), 139);
  EXPECT_EQ(report["rollback"][0]["devices"].size(), 11);
  EXPECT_EQ(world.paged, std::vector<TaskId>{task});
}

TEST(BlastRadius, AnUnreachableDeviceStopsAWriteBeforeAnyIsTouched) {
  World world(kAbc);
  world.devices.plant("c", "drain", {sim::Fault::Kind::unreachable});
  const TaskId task = world.begin();
  EXPECT_THAT(error_of([&] { world.act(task, "drain", kAbc); }), HasSubstr("c: cannot be reached"));
  EXPECT_EQ(world.commit(task)["state"], "aborted");
  EXPECT_EQ(world.devices.show("a")["calls"].size(), 0);
}

TEST(FailureBudget, CommitsTheRestAndHoldsWhatFailed) {
  World world(kAbc);
  world.fail_once("b", "push");
  const TaskId task = world.begin({.failure_budget = 1});
  for (const char* order : {"drain", "set firmware=2", "push", "undrain"}) world.act(task, order, kAbc);
  EXPECT_EQ(plan_of(world.commit(task)), "restore:b push:b undrain:b");
  world.restart();
  EXPECT_EQ(world.stored()["a"]["firmware"], "2");
  EXPECT_EQ(world.stored()["b"], Json::object());
  EXPECT_TRUE(can_write(world, "a"));
  EXPECT_FALSE(can_write(world, "b"));
  EXPECT_EQ(world.roll_back(task)["state"], "committed");
  EXPECT_EQ(world.devices.show("b")["drained"], false);
}

TEST(InDoubt, NoWriteUntilTheOperationHasEnded) {
  World world(kAbc);
  world.devices.plant("a", "drain", {sim::Fault::Kind::delay, 1, 1h});
  const TaskId task = world.begin();
  EXPECT_THAT(error_of([&] { world.act(task, "drain", {"a"}); }), HasSubstr("outcome unknown"));
  world.abort(task);
  EXPECT_THAT(world.roll_back(task).value("setback", ""), HasSubstr("may still be running on a"));

  world.release(task);
  EXPECT_EQ(world.stored()["a"]["sync"], "unknown");
  const TaskId next = world.begin();
  EXPECT_THAT(error_of([&] { world.act(next, "push", {"a"}); }), HasSubstr("may still be running on a"));
  EXPECT_EQ(world.commit(next)["state"], "aborted");

  world.loop.run_for(1h);
  const TaskId last = world.begin();
  world.act(last, "push", {"a"});
  world.act(last, "undrain", {"a"});
  world.commit(last);
  EXPECT_EQ(world.stored()["a"], Json({{"drained", false}}));
}

TEST(InDoubt, ADeviceWithNothingToUndoStaysHeldToo) {
  World world(kAbc);
  world.devices.plant("a", "undrain", {sim::Fault::Kind::delay, 1, 1h});
  const TaskId task = world.begin();
  EXPECT_THROW(world.act(task, "undrain", {"a"}), Error);
  EXPECT_EQ(plan_of(world.abort(task)), "");
  EXPECT_THAT(world.roll_back(task).value("setback", ""), HasSubstr("may still be running on a"));
}

TEST(InDoubt, FollowsADeviceBackToItsOldName) {
  World world(kAbc);
  const TaskId task = world.begin();
  world.act(task, "rename z", {"a"});
  world.act(task, "push", {"z"});
  world.abort(task);
  world.devices.plant("z", "push", {sim::Fault::Kind::delay, 1, 1h});
  world.roll_back(task);
  world.release(task);
  EXPECT_TRUE(world.stored()["a"].contains("doubt"));
}

TEST(InDoubt, APersonCanSayThatItHasEnded) {
  World world(kAbc);
  world.devices.plant("a", "drain", {sim::Fault::Kind::delay, 1, 1h});
  const TaskId task = world.begin();
  EXPECT_THROW(world.act(task, "drain", {"a"}), Error);
  world.abort(task);
  EXPECT_EQ(world.roll_back(task, {.assume_ended = true})["state"], "rolled-back");
}

TEST(Irreversible, IsNamedAndNeedsConsent) {
  World world(kAbc);
  const TaskId task = world.begin();
  world.act(task, "drain", kAbc);
  world.act(task, "wipe", {"b"});
  EXPECT_EQ(world.abort(task)["irreversible"][0]["op"], "wipe");
  EXPECT_THAT(world.roll_back(task).value("setback", ""), HasSubstr("wipe cannot be undone on b"));
  EXPECT_EQ(world.devices.show("a")["drained"], true);
  EXPECT_EQ(world.roll_back(task, {.skip_irreversible = true})["state"], "rolled-back");
  EXPECT_EQ(world.stored()["b"]["sync"], "out-of-sync");
  EXPECT_EQ(world.stored()["a"], Json::object());
}

TEST(HeldTask, DevicesCanLeaveOneByOneAcrossRestarts) {
  World world(kAbc);
  const TaskId task = held_task(world);
  EXPECT_EQ(plan_of(world.roll_back(task, only({"a"}))), "restore:b,c push:b,c undrain:b,c");
  EXPECT_EQ(plan_of(world.release(task, only({"b"}))), "restore:c push:c undrain:c");
  world.restart();
  EXPECT_TRUE(can_write(world, "a") && can_write(world, "b"));
  EXPECT_FALSE(can_write(world, "c"));
  EXPECT_EQ(world.stored()["b"], Json({{"drained", true}, {"firmware", "2"}, {"sync", "out-of-sync"}}));
  EXPECT_EQ(world.release(task)["state"], "released");
  EXPECT_EQ(world.stored()["a"], Json::object());
  EXPECT_EQ(world.stored()["c"]["firmware"], "2");
}

TEST(HeldTask, ItsStoredSummaryKeepsThePlanAfterSomeDevicesLeave) {
  World world(kAbc);
  const TaskId task = held_task(world);
  world.roll_back(task, only({"a", "b"}));
  EXPECT_EQ(plan_of(Json::parse(world.store.task(task)->summary)), "restore:c push:c undrain:c");
}

TEST(HeldTask, ReleaseAfterAFailedRollbackKeepsOnlyWhatStillStands) {
  World world(kAbc);
  const TaskId task = held_task(world);
  world.fail_once("a", "undrain");
  EXPECT_EQ(plan_of(world.roll_back(task)), "undrain:a,b,c");
  world.release(task);
  EXPECT_EQ(world.stored()["a"],
            Json({{"drained", true}, {"sync", "unknown"}, {"maybe", {{"drained", false}}}}));
  EXPECT_EQ(world.stored()["b"], Json({{"drained", true}, {"sync", "out-of-sync"}}));
}

TEST(HeldTask, TheTwoNamesOfARenamedDeviceLeaveTogether) {
  World world(kAbc);
  const TaskId task = world.begin();
  world.act(task, "drain", {"a"});
  world.act(task, "rename z", {"a"});
  world.abort(task);
  EXPECT_THAT(error_of([&] { world.release(task, only({"a"})); }), HasSubstr("renamed a to z"));
  EXPECT_THAT(error_of([&] { world.roll_back(task, only({"z"})); }), HasSubstr("renamed a to z"));
}

TEST(HeldTask, ItsReleaseMayRemoveALinkThatARenameIsWaitingFor) {
  World world(kAbc);
  const TaskId held = world.begin();
  world.act(held, "start", {"c"});
  world.act(held, "remove", {"b"});
  world.abort(held);
  world.roll_back(held, only({"a"}));
  const TaskId task = world.begin();
  EXPECT_THROW(world.act(task, "rename z", {"a"}), Stuck);
  world.release(held);
  EXPECT_EQ(world.commit(task)["state"], "committed");
  EXPECT_EQ(world.stored()["z"], Json::object());
}

TEST(HeldTask, AUsersPushIsUndoneWithTheAttributesThatItLastRanWith) {
  World world(kAbc);
  const TaskId first = world.begin();
  world.act(first, "set firmware=1", kAbc);
  world.commit(first);
  const TaskId task = world.begin();
  for (const char* order :
       {"set firmware=2", "drain", "install", "set firmware=3", "push", "ping_test", "install"}) {
    world.act(task, order, {"a"});
  }
  world.abort(task);
  world.roll_back(task);
  EXPECT_EQ(world.reinstalled, (Names{"2", "1"}));
}

TEST(HeldTask, KeepsTheFunctionsThatItStartedWith) {
  World world(kAbc);
  const TaskId task = world.begin();
  world.act(task, "start", {"a"});
  world.caller.library = std::make_shared<device::Library>(device::Library::Files());
  world.restart();
  EXPECT_EQ(world.roll_back(task)["state"], "rolled-back");
  EXPECT_EQ(world.devices.show("a")["calls"], Json({"start", "halt"}));
}

TEST(TakeOver, WrittenDevicesLeaveTheHeldTask) {
  World world(kAbc);
  const TaskId held = held_task(world);
  const TaskId emergency = world.begin({.takes_over = held});
  EXPECT_EQ(world.act(emergency, "get firmware", {"a", "b"}), Json({{"a", "2"}, {"b", "2"}}));
  world.act(emergency, "undrain", {"a"});
  EXPECT_THAT(error_of([&] { world.roll_back(held); }), HasSubstr("must end first"));
  EXPECT_EQ(world.commit(emergency)["state"], "committed");

  EXPECT_EQ(world.stored()["a"], Json({{"drained", false}, {"firmware", "2"}, {"sync", "out-of-sync"}}));
  EXPECT_EQ(world.stored()["b"], Json::object());
  EXPECT_EQ(plan_of(world.report(held)), "restore:b,c push:b,c undrain:b,c");
  EXPECT_TRUE(can_write(world, "a"));
  EXPECT_FALSE(can_write(world, "b"));
}

TEST(TakeOver, DevicesGoBackIfTheEmergencyIsRolledBack) {
  World world(kAbc);
  const Json first = world.actual(kAbc);
  const TaskId held = held_task(world);
  const TaskId emergency = world.begin({.takes_over = held});
  world.act(emergency, "undrain", kAbc);
  world.restart();
  EXPECT_THAT(error_of([&] { world.release(held); }), HasSubstr("must end first"));
  EXPECT_EQ(world.roll_back(emergency)["state"], "rolled-back");
  EXPECT_FALSE(can_write(world, "a"));
  EXPECT_EQ(world.roll_back(held)["state"], "rolled-back");
  EXPECT_EQ(world.actual(kAbc), first);
}

TEST(TakeOver, StoresFirstThatItsLenderIsHeld) {
  World world(kAbc);
  const TaskId held = world.begin();
  world.act(held, "drain", kAbc);
  world.store.plant(FaultyStore::Fault::refuse_once, 1);
  EXPECT_EQ(world.abort(held)["state"], "held");
  world.act(world.begin({.takes_over = held}), "undrain", {"a"});
  EXPECT_EQ(Json::parse(world.store.task(held)->summary)["state"], "held");
}

TEST(TakeOver, OfAnEmergencyThatFailedEndsBoth) {
  World world(kAbc);
  const TaskId first = held_task(world);
  const TaskId second = world.begin({.takes_over = first});
  world.act(second, "start", kAbc);
  world.abort(second);
  const TaskId third = world.begin({.takes_over = second});
  world.act(third, "undrain", kAbc);
  EXPECT_EQ(world.commit(third)["state"], "committed");
  EXPECT_EQ(world.report(first)["state"], "released");
  EXPECT_EQ(world.report(second)["state"], "released");
  EXPECT_EQ(world.stored()["c"]["running"], true);
  EXPECT_EQ(world.stored()["c"]["firmware"], "2");
  EXPECT_EQ(world.engine().report_locks()["holders"].size(), 0);
}

TEST(AtomicPush, UndoesItselfEverywhere) {
  World world(kAbc);
  const Json first = world.actual(kAbc);
  world.fail_once("c", "push");
  const TaskId task = world.begin();
  world.act(task, "set firmware=2", kAbc);
  EXPECT_THROW(world.act(task, "atomic push", kAbc), Error);
  EXPECT_EQ(world.actual(kAbc), first);
  EXPECT_EQ(world.commit(task)["state"], "rolled-back");
}

TEST(Deadlock, TheVictimHasTouchedNoDevice) {
  World world(kAbc);
  const TaskId untouched = world.begin();
  const TaskId touched = world.begin();
  world.act(untouched, "set x=1", {"a"});
  world.act(touched, "drain", {"b"});
  EXPECT_THROW(world.act(untouched, "set x=1", {"b"}), Stuck);
  world.act(touched, "drain", {"a"});
  EXPECT_EQ(world.report(untouched)["failure"]["kind"], "retry");
  EXPECT_EQ(world.commit(touched)["state"], "committed");
}

TEST(Deadlock, OneIsHeldIfAllHaveTouchedDevices) {
  World world(kAbc);
  const TaskId older = world.begin();
  world.loop.run_for(1s);
  const TaskId younger = world.begin();
  world.act(older, "drain", {"a"});
  world.act(younger, "drain", {"b"});
  EXPECT_THROW(world.act(older, "drain", {"b"}), Stuck);
  EXPECT_THAT(error_of([&] { world.act(younger, "drain", {"a"}); }), HasSubstr("is held: deadlock"));
  world.roll_back(younger);
  EXPECT_EQ(world.commit(older)["state"], "committed");
}

TEST(Waiting, TimesOutAfterFifteenMinutes) {
  World world(kAbc);
  const TaskId held = held_task(world);
  const TaskId task = world.begin();
  const Time start = world.loop.now();
  EXPECT_THROW(world.act(task, "get x", {"a"}), Stuck);
  EXPECT_EQ(world.report(task)["waits_for"][0]["id"], held);
  world.loop.run_for(1h);
  EXPECT_EQ(world.report(task)["failure"]["kind"], "refused");
  EXPECT_EQ(parse_time(world.report(task)["ended"]) - start, 15min);
}

TEST(Waiting, ATaskWhoseClientFallsSilentEnds) {
  World world(kAbc);
  const TaskId task = world.begin({.lease = 1min});
  world.loop.run_for(50s);
  world.act(task, "set x=1", {"a"});
  world.loop.run_for(50s);
  EXPECT_EQ(world.report(task)["state"], "running");
  world.loop.run_for(11s);
  EXPECT_EQ(world.report(task)["state"], "aborted");
}

TEST(Selection, ByAttributeIsCheckedAgainBeforeTheFirstDeviceWrite) {
  World world(kAbc);
  const auto make_spine = [&](const std::string& device) {
    const TaskId task = world.begin();
    world.act(task, "set role=spine", {device});
    world.commit(task);
  };
  make_spine("a");
  const engine::Selector spines = {.pattern = ".+",
                                   .filter = {network::Attributes::from_json({{"role", "spine"}})}};
  const TaskId task = world.begin();
  world.wait(world.start(task, "set x=1", spines));
  make_spine("b");
  EXPECT_THROW(world.act(task, "drain", {"a"}), Error);
  const Json report = world.commit(task);
  EXPECT_EQ(report["state"], "aborted");
  EXPECT_EQ(report["failure"]["kind"], "retry");
}

TEST(Selection, ByAnAttributeThatNoDeviceHasNamesIt) {
  World world({"a", "b"});
  engine::Selector misspelt = {.pattern = ".+"};
  misspelt.filter.where.set("rol", "1");
  const TaskId task = world.begin();
  EXPECT_EQ(error_of([&] { world.wait(world.start(task, "get x", misspelt)); }),
            ".+ where rol=1 matches no device; none there has the attribute rol");
}

TEST(Selection, IsCheckedAgainstCommitsThatAreOnTheirWay) {
  World world(kAbc);
  const auto elect = [&](const std::string& device) {
    const TaskId task = world.begin();
    engine::Transaction transaction = world.wait(world.engine().enter(task));
    const network::Filter leaders = {network::Attributes::from_json({{"leader", "yes"}})};
    const engine::AreaId area = transaction.open({.pattern = ".+", .filter = leaders, .create = true});
    EXPECT_EQ(world.wait(transaction.devices(area, engine::Mode::shared)), Names());
    return std::pair(task, device);
  };
  const std::array candidates = {elect("a"), elect("b")};
  for (const auto& [task, device] : candidates) world.act(task, "set leader=yes", {device});
  world.launch(world.engine().commit(candidates[0].first, engine::Detail::summary));
  EXPECT_EQ(world.commit(candidates[1].first)["failure"]["kind"], "retry");
  EXPECT_EQ(world.report(candidates[0].first)["state"], "committed");
}

}  // namespace
}  // namespace interlock::testing
