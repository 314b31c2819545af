#include <malloc.h>

#include <nlohmann/json.hpp>

#include "region/resource.hpp"
#include "tests/lock/fixture.hpp"

namespace interlock::lock {
namespace {

using Locks = LockTest;

TEST_F(Locks, ReadersShareAndWritersWait) {
  EXPECT_EQ(ask(1, reads("a.")), "1 granted");
  EXPECT_EQ(ask(2, reads(".1")), "2 granted");
  EXPECT_EQ(ask(3, writes("a1")), "");
  EXPECT_THAT(table.blockers(3), ::testing::ElementsAre(1, 2));
  EXPECT_EQ(leave(1), "");
  EXPECT_EQ(leave(2), "3 granted");
}

TEST_F(Locks, AWaiterHoldsNoPartOfItsRequest) {
  ask(1, writes("a1"));
  table.request(2, {writes("a."), writes("b.")}, now, {});
  EXPECT_EQ(ask(3, writes("a2|b1")), "3 granted");
}

TEST_F(Locks, PatternsMeetOnlyOnNamesThatExistOrAreBeingAdded) {
  EXPECT_EQ(ask(1, writes(".*a.*")), "1 granted");
  EXPECT_EQ(ask(2, writes(".*b.*")), "2 granted");
  EXPECT_EQ(ask(1, adds("ab")), "");
  EXPECT_EQ(leave(2), "1 granted");
  EXPECT_EQ(ask(3, writes(".*b.*")), "");
  EXPECT_EQ(ask(4, writes("a[a-z]")), "");
  devices.insert("ab");
  table.devices_changed(now);
  EXPECT_EQ(leave(1), "3 granted");
  EXPECT_EQ(leave(3), "4 granted");
}

TEST_F(Locks, AnImportLocksItsManyNewNames) {
  std::vector<std::string> names(2000);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = "new" + std::to_string(i);
  ask(1, reads(".*777"));
  EXPECT_EQ(ask(2, {region::Region::from_names(names), Mode::exclusive}), "");
  EXPECT_EQ(leave(1), "2 granted");
  EXPECT_EQ(ask(3, writes("n.*5")), "");
  EXPECT_EQ(ask(4, writes(".*w15")), "");
  EXPECT_EQ(ask(5, adds("new7")), "");
  EXPECT_EQ(ask(6, adds("newer")), "6 granted");
  for (const std::string& name : names) devices.insert(name);
  table.devices_changed(now);
  EXPECT_EQ(leave(2), "3 granted, 5 granted");
  EXPECT_EQ(leave(3), "4 granted");
}

TEST_F(Locks, ThousandsOfRegionsThatAllOverlapTakeLittleMemory) {
  constexpr TaskId kTasks = 3000;
  const std::size_t before = mallinfo2().uordblks;
  for (TaskId task = 1; task <= kTasks; ++task)
    ASSERT_EQ(ask(task, {region::Region::from_names({"a1", std::to_string(task)})}),
              std::to_string(task) + " granted");
  EXPECT_LT(mallinfo2().uordblks - before, 2 * kTasks * kTasks);  // Far less than a pointer for each pair.

  EXPECT_EQ(ask(0, writes("a.")), "");
  for (TaskId task = 1; task <= kTasks; ++task) {
    if (task % 1000 != 0) leave(task);
  }
  EXPECT_THAT(table.blockers(0), ::testing::ElementsAre(1000, 2000, 3000));
}

TEST_F(Locks, NoPatternCoversAResource) {
  std::vector<std::string> names(1000);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = region::resource_name(std::to_string(i));
  ask(1, reads(".*"));
  EXPECT_EQ(ask(2, adds(names[7])), "2 granted");
  EXPECT_EQ(ask(3, reads(".+")), "3 granted");
  EXPECT_EQ(ask(4, adds(names[7])), "");
  EXPECT_EQ(table.report()["waiters"][0]["region"], "[<7>]");
  EXPECT_EQ(ask(5, {region::Region::from_names(names), Mode::exclusive}), "");
  names.emplace_back("new");
  EXPECT_EQ(ask(6, {region::Region::from_names(names), Mode::exclusive}), "");
  EXPECT_THAT(table.blockers(5), ::testing::ElementsAre(2));
  EXPECT_THAT(table.blockers(6), ::testing::ElementsAre(1, 2, 3));
}

TEST_F(Locks, AGrantToAWaiterJoinsTheWaitGraph) {
  ask(1, writes("a1"));
  ask(3, writes("c1"));
  ask(2, writes("a1"));
  EXPECT_EQ(ask(1, writes("b1|c1")), "");
  table.grant(2, {writes("b1")}, now);
  EXPECT_EQ(verdicts(), "2 deadlocked by 1");
}

TEST_F(Locks, NestedRegionsAndUpgradesPassThoseWhoWaitForThem) {
  ask(1, reads("a."));
  EXPECT_EQ(ask(2, writes("a.")), "");
  EXPECT_EQ(ask(1, reads("a1")), "1 granted");
  EXPECT_EQ(table.region_count(), 1);
  EXPECT_EQ(ask(1, writes("a1")), "1 granted");
  EXPECT_EQ(ask(1, writes("a.")), "1 granted");
  EXPECT_EQ(leave(1), "2 granted");
}

TEST_F(Locks, TheYoungestUnpinnedTaskBreaksADeadlock) {
  ask(1, writes("a1"));
  ask(2, writes("b1"));
  ask(3, writes("c1"));
  table.pin(3);
  ask(2, writes("c1"));
  ask(3, writes("a1"));
  EXPECT_EQ(ask(1, writes("b1")), "2 deadlocked by 1 by 3");
  EXPECT_EQ(leave(2), "1 granted");
  table.pin(1);
  EXPECT_EQ(ask(1, writes("c1")), "3 deadlocked by 1");
}

TEST_F(Locks, TwentyUpgradersAllFinish) {
  for (TaskId task = 1; task <= 20; ++task) ask(task, reads("a1"));
  EXPECT_EQ(ask(1, writes("a1")), "");
  for (TaskId task = 20; task > 1; --task) {
    EXPECT_EQ(ask(task, writes("a1")), std::to_string(task) + " deadlocked by 1");
    EXPECT_EQ(leave(task), task == 2 ? "1 granted" : "");
    EXPECT_EQ(ask(task, writes("a1")), "");
  }
  for (TaskId task = 1; task < 20; ++task) EXPECT_EQ(leave(task), std::to_string(task + 1) + " granted");
}

TEST_F(Locks, AWaitTimesOut) {
  ask(1, writes("a."));
  EXPECT_EQ(ask(2, reads("a1"), now), "2 timed out by 1");
  EXPECT_EQ(ask(3, reads("a1"), now + 15min), "");
  ASSERT_EQ(table.next_tick(), now + 15min);
  table.tick(now + 15min);
  EXPECT_EQ(verdicts(), "3 timed out by 1");
  EXPECT_EQ(table.next_tick(), std::nullopt);
}

TEST_F(Locks, AHeldTaskGivesUpDevicesOrIsTakenOver) {
  table.restore(1, {writes("[ab].")}, now);
  ask(2, writes("a1"));
  table.surrender(1, {"a1", "c1"}, now);
  EXPECT_EQ(verdicts(), "2 granted");
  EXPECT_EQ(ask(1, writes("a1")), "");
  EXPECT_EQ(ask(3, writes("b1")), "");
  table.enter(4, {.takes_over = 1});
  table.request(4, {writes("b.")}, now, {});
  EXPECT_EQ(verdicts(), "4 granted");
  EXPECT_EQ(table.report()["holders"][1]["region"], "[ab]. except [a1]");
}

TEST_F(Locks, TheReportShowsTheContainmentTree) {
  ask(1, writes("a1"));
  ask(2, reads("a."));
  ask(3, reads(".*"));
  ask(4, reads(".2"));
  ask(5, reads("a[1]"));
  const Json report = table.report();
  EXPECT_EQ(report["waiters"][0], R"({"task":2,"region":"a.","mode":"shared","waits_for":[1]})"_json);
  EXPECT_EQ(report["tree"], R"([
    {"region": ".*", "holders": [], "waiters": [{"task": 3, "mode": "shared"}], "overlaps": [], "children": [
      {"region": "a.", "holders": [], "waiters": [{"task": 2, "mode": "shared"}], "overlaps": [".2"],
       "children": [{"region": "a1", "holders": [{"task": 1, "mode": "exclusive"}],
                     "waiters": [{"task": 5, "mode": "shared"}], "overlaps": [], "children": []}]},
      {"region": ".2", "holders": [{"task": 4, "mode": "shared"}], "waiters": [], "overlaps": ["a."],
       "children": []}]}])"_json);
}

}  // namespace
}  // namespace interlock::lock
