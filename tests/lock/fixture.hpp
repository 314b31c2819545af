#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "lock/table.hpp"

namespace interlock::lock {

using namespace std::chrono_literals;

inline Claim reads(std::string_view pattern) { return {region::Region::from_pattern(pattern), Mode::shared}; }
inline Claim writes(std::string_view pattern) {
  return {region::Region::from_pattern(pattern), Mode::exclusive};
}
inline Claim adds(const std::string& name) { return {region::Region::from_names({name}), Mode::exclusive}; }

// A table over the devices a1, a2, b1, b2 and c1. Each step returns its verdicts, as in "2 granted, 3
// granted".
class LockTest : public ::testing::Test {
 protected:
  LockTest() {
    for (const char* name : {"a1", "a2", "b1", "b2", "c1"}) devices.insert(name);
    table.devices_changed(now);
  }

  // Tasks are as old as their ids say.
  void enter(TaskId task, const std::string& name = "task", bool urgent = false) {
    if (entered_.insert(task).second) table.enter(task, {name, Time(Duration(task)), urgent});
  }

  std::string ask(TaskId task, const Claim& claim, std::optional<Time> deadline = {}) {
    enter(task);
    table.request(task, {claim}, now, deadline);
    return verdicts();
  }

  std::string leave(TaskId task) {
    entered_.erase(task);
    table.leave(task, now, true);
    return verdicts();
  }

  std::string verdicts() {
    constexpr std::array kKinds = {" granted", " timed out", " deadlocked"};
    std::string text;
    for (const Verdict& verdict : table.take_verdicts()) {
      text += (text.empty() ? "" : ", ") + std::to_string(verdict.task) +
              kKinds.at(static_cast<int>(verdict.kind));
      for (const TaskId other : verdict.others) text += " by " + std::to_string(other);
    }
    return text;
  }

  region::NameIndex devices;
  Table table{devices};
  Time now{1h};

 private:
  std::set<TaskId> entered_;
};

}  // namespace interlock::lock
