#include "tests/lock/fixture.hpp"

namespace interlock::lock {
namespace {

class Scheduling : public LockTest {
 protected:
  // Task 2 wants all of a1 and a2. All ahead of it have gone, and only task 3, which passed it, is left.
  void make_guard() {
    ask(1, reads("a1"));
    ask(2, writes("a."));
    ASSERT_EQ(ask(3, reads("a1")), "3 granted");
    table.leave(1, now, false);
  }

  // The paper's second case study: tasks 2 and 3 wait for task 1, and task 4 for task 3.
  std::string first_after_task_one(Policy policy) {
    table.set_policy(policy);
    ask(1, writes("a1"));
    ask(2, reads("a1"));
    ask(3, writes("b1"));
    ask(3, writes("a1"));
    ask(4, reads("b1"));
    return leave(1);
  }
};

TEST_F(Scheduling, FifoChoosesTheOldest) { EXPECT_EQ(first_after_task_one(Policy::fifo), "2 granted"); }

TEST_F(Scheduling, LdsfChoosesWhoBlocksMost) { EXPECT_EQ(first_after_task_one(Policy::ldsf), "3 granted"); }

TEST_F(Scheduling, LdsfCountsTransitiveAndContainmentDependencies) {
  // Task 4 waits for task 2. Task 5 waits for a part of what task 3 holds, and task 6 for task 5.
  ask(1, writes("c1"));
  ask(3, writes("b."));
  for (const TaskId task : {2, 4}) ask(task, writes("a1"));
  ask(5, writes("a2"));
  ask(5, writes("b1"));
  ask(6, writes("a2"));
  for (const TaskId task : {2, 3}) ask(task, writes("c1"));
  EXPECT_EQ(leave(1), "3 granted");
}

TEST_F(Scheduling, LdsfPrefersTheShorterOfEquals) {
  table.learn("slow", 1h);
  table.learn("quick", 1s);
  enter(2, "slow");
  enter(3, "quick");
  for (const TaskId task : {1, 2, 3}) ask(task, writes("a1"));
  EXPECT_EQ(leave(1), "3 granted");
}

TEST_F(Scheduling, AnUrgentTaskLendsItsPriority) {
  ask(1, writes("a1"));
  ask(2, writes("a1"));
  ask(3, writes("b1"));
  ask(3, writes("a1"));
  table.set_policy(Policy::fifo);
  enter(4, "repair", true);
  ask(4, writes("b."));
  EXPECT_EQ(ask(5, reads("b2")), "");
  EXPECT_EQ(leave(1), "3 granted");
  EXPECT_EQ(leave(3), "4 granted, 2 granted");
}

TEST_F(Scheduling, NobodyPassesOnceAllAheadHaveGone) {
  make_guard();
  EXPECT_EQ(ask(4, reads("a2")), "");
  EXPECT_THAT(table.blockers(4), ::testing::ElementsAre(2));
  EXPECT_EQ(leave(3), "2 granted");
  EXPECT_EQ(leave(2), "4 granted");
}

TEST_F(Scheduling, AShortTaskPassesBehindAnOldLock) {
  table.learn("ping", 1min);
  make_guard();
  enter(4, "ping");
  EXPECT_EQ(ask(4, reads("a2")), "");
  ASSERT_EQ(table.next_tick(), now + 10min);
  table.tick(now + 10min);
  EXPECT_EQ(verdicts(), "4 granted");
}

TEST_F(Scheduling, AWaiterStuckBehindAHeldTaskBansNobody) {
  make_guard();
  EXPECT_EQ(ask(4, writes("a2")), "");
  table.hold(3, now);
  EXPECT_EQ(verdicts(), "4 granted");
}

TEST_F(Scheduling, NorDoesOneWhoseBlockerGetsStuck) {
  table.restore(9, {writes("c1")}, now);
  make_guard();
  EXPECT_EQ(ask(4, writes("a2")), "");
  EXPECT_EQ(ask(3, writes("c1")), "4 granted");
}

TEST_F(Scheduling, ABanGivesWayRatherThanDeadlock) {
  make_guard();
  ask(4, writes("b1"));
  EXPECT_EQ(ask(4, writes("a2")), "");
  EXPECT_EQ(ask(3, writes("b1")), "4 granted");
}

TEST_F(Scheduling, ReadersThatOutlastTheirUsualDurationCannotStarveAWriter) {
  for (int run = 0; run < 1000; ++run) table.learn("task", 1s);
  ask(1, reads("a1"));
  ask(2, writes("a1"));
  TaskId reader = 1;
  TaskId next = 3;
  for (; next < 100; reader = next++) {
    now += 30min;
    if (ask(next, reads("a1")).empty()) break;
    leave(reader);
  }
  EXPECT_LT(next, 20);
  EXPECT_EQ(leave(reader), "2 granted");
}

TEST_F(LockTest, AQueueOfLikeWritersKeepsItsOrderAsSomeLeaveOrGrow) {
  EXPECT_EQ(ask(1, writes("a1")), "1 granted");
  for (const TaskId task : {3, 4, 2, 5, 6}) EXPECT_EQ(ask(task, writes("a1")), "");
  EXPECT_EQ(leave(3), "");
  EXPECT_EQ(leave(1), "2 granted");
  EXPECT_EQ(leave(2), "4 granted");
  // The last comes to hold what an urgent task needs.
  table.grant(6, {writes("b1")}, now);
  enter(7, "task", true);
  EXPECT_EQ(ask(7, writes("b1")), "");
  EXPECT_EQ(leave(4), "6 granted");
}

}  // namespace
}  // namespace interlock::lock
