#pragma once

#include <deque>

#include "tests/simulation/checker.hpp"
#include "tests/simulation/dice.hpp"

namespace interlock::simulation {

// A store in memory. Writes take a while and land in order, unless they are refused or a crash comes first.
class Disk final : public store::Store {
 public:
  Disk(Loop& loop, Dice& dice, const Weather& weather, Chronicle& chronicle, Checker& checker,
       Contents& contents)
      : loop_(loop),
        dice_(dice),
        weather_(weather),
        chronicle_(chronicle),
        checker_(checker),
        contents_(contents) {}

  // Some of the waiting writes land and the rest are lost. None is acknowledged.
  void crash();

  void write(const store::Batch& batch, Done done) override;
  void drain() override {}
  void read_records(const RecordVisitor& visit) override;
  TaskId last_task() override;
  std::optional<store::TaskRow> task(TaskId id) override;
  std::vector<store::TaskRow> open_tasks() override;
  std::vector<store::TaskRow> tasks(const store::Page& page) override;
  std::vector<TaskId> tasks_mentioning(std::string_view /*device*/) override { return {}; }
  std::vector<store::JournalRow> journal(TaskId task) override;
  store::Files library(std::string_view digest) override;

 private:
  void finish_next();
  void land(const store::Batch& batch);

  Loop& loop_;
  Dice& dice_;
  const Weather& weather_;
  Chronicle& chronicle_;
  Checker& checker_;
  Contents& contents_;
  std::deque<std::pair<const store::Batch*, Done>> queue_;
  Loop::Timer timer_;
  Time full_until_;
};

}  // namespace interlock::simulation
