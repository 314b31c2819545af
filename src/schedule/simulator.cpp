#include "schedule/simulator.hpp"

#include <cmath>
#include <queue>
#include <tuple>

#include "base/error.hpp"
#include "schedule/locks.hpp"

namespace interlock::schedule {
namespace {

std::unique_ptr<Locks> make_locks(const Trace& trace, const region::NameIndex& devices, const Setup& setup) {
  if (setup.locks == Granularity::region) return make_region_locks(trace, devices, setup.policy);
  return make_unit_locks(setup.locks == Granularity::device
                             ? device_units(trace, devices)
                             : datacenter_units(trace, devices, setup.datacenter_pattern),
                         setup.policy);
}

class Simulator {
 public:
  Simulator(const Trace& trace, Locks& locks, const Setup& setup)
      : trace_(trace), locks_(locks), snapshot_reads_(setup.snapshot_reads), progress_(trace.tasks.size()) {
    for (const Trace::Task& task : trace.tasks) {
      const Time arrival(Duration(std::llround(static_cast<double>(task.arrival.count()) / setup.rate)));
      events_.emplace(arrival, ++last_event_, outcome_.runs.size());
      outcome_.runs.push_back({.arrival = arrival});
    }
  }

  Outcome run() {
    while (!events_.empty()) {
      const auto [time, order, task] = events_.top();
      const std::optional<Time> tick = locks_.next_tick();
      const auto began = std::chrono::steady_clock::now();
      if (tick && *tick < time) {
        locks_.tick(now_ = *tick);
      } else {
        events_.pop();
        now_ = time;
        advance(task);
      }
      take_verdicts();
      if (running_ == 0 && waiting_ > 0) {
        locks_.stalled();
        take_verdicts();
      }
      const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - began;
      outcome_.steps.push_back({now_, waiting_, locks_.count(), spent.count()});
    }
    if (waiting_ > 0) fail(Error::Kind::failed, "{} tasks were never granted their locks", waiting_);
    return std::move(outcome_);
  }

 private:
  struct Progress {
    std::size_t stages_asked = 0;  // In this run.
    std::size_t stages_known = 0;  // In any run.
  };

  // The task has arrived, or done a stage's work.
  void advance(lock::TaskId id) {
    Outcome::Run& run = outcome_.runs[id];
    if (!run.grants.empty()) --running_;
    if (run.grants.size() < trace_.tasks[id].stages.size()) {
      ask(id);
    } else {
      run.end = now_;
      run.wait = now_ - run.arrival - trace_.tasks[id].work();
      locks_.leave(id, now_, true);
    }
  }

  void ask(lock::TaskId id) {
    Progress& progress = progress_[id];
    progress.stages_known = std::max(progress.stages_known, outcome_.runs[id].grants.size() + 1);
    std::vector<Trace::Claim> claims;
    for (; progress.stages_asked < progress.stages_known; ++progress.stages_asked) {
      for (const Trace::Claim& claim : trace_.tasks[id].stages[progress.stages_asked].claims) {
        if (!snapshot_reads_ || claim.mode == lock::Mode::exclusive) claims.push_back(claim);
      }
    }
    if (claims.empty()) {
      start_stage(id);
    } else {
      ++waiting_;
      locks_.request(id, claims, outcome_.runs[id].arrival, now_);
    }
  }

  void start_stage(lock::TaskId id) {
    std::vector<Time>& grants = outcome_.runs[id].grants;
    events_.emplace(now_ + trace_.tasks[id].stages[grants.size()].work, ++last_event_, id);
    grants.push_back(now_);
    ++running_;
  }

  void take_verdicts() {
    for (auto verdicts = locks_.take_verdicts(); !verdicts.empty(); verdicts = locks_.take_verdicts()) {
      for (const lock::Verdict& verdict : verdicts) {
        --waiting_;
        verdict.kind == lock::Verdict::Kind::granted ? start_stage(verdict.task) : restart(verdict.task);
      }
    }
  }

  void restart(lock::TaskId id) {
    locks_.leave(id, now_, false);
    ++outcome_.runs[id].aborts;
    outcome_.runs[id].grants.clear();
    progress_[id].stages_asked = 0;
    ask(id);
  }

  using Event = std::tuple<Time, std::uint64_t, lock::TaskId>;

  const Trace& trace_;
  Locks& locks_;
  bool snapshot_reads_;
  std::vector<Progress> progress_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::uint64_t last_event_ = 0;
  Time now_;
  std::size_t running_ = 0;
  std::size_t waiting_ = 0;
  Outcome outcome_;
};

}  // namespace

Outcome simulate(const Trace& trace, const region::NameIndex& devices, const Setup& setup) {
  if (!(setup.rate >= 0.001 && setup.rate <= 1e6)) reject("the rate must be between 0.001 and 1000000");
  return Simulator(trace, *make_locks(trace, devices, setup), setup).run();
}

}  // namespace interlock::schedule
