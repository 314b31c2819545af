#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "lock/table.hpp"
#include "schedule/generator.hpp"

namespace interlock::lock {
namespace {

region::NameIndex index_of(const std::vector<std::string>& names) {
  region::NameIndex index;
  for (const std::string& name : names) index.insert(name);
  return index;
}

// Keeps so many tasks live on 141,312 devices: a random running one leaves, and a new one asks. A decision is
// one request or release, with finding the region's devices and making all the grants that follow.
void decide(benchmark::State& state, double skew) {
  constexpr TaskId kReplacements = 20'000;
  const TaskId live = state.range();
  const schedule::Workload workload = schedule::generate({.tasks = live + kReplacements, .skew = skew});
  const region::NameIndex devices = index_of(workload.devices);
  Table table(devices);
  std::mt19937 random(1);
  std::vector<TaskId> running;
  std::vector<double> microseconds;
  const auto timed = [&](auto&& decision) {
    const auto began = std::chrono::steady_clock::now();
    decision();
    for (const Verdict& verdict : table.take_verdicts()) running.push_back(verdict.task);
    microseconds.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count());
  };
  TaskId next = 0;
  const auto arrive = [&] {
    const schedule::Trace::Task& task = workload.trace.tasks[next];
    const schedule::Trace::Claim& claim = task.stages[0].claims[0];
    table.enter(next, {task.name, Time(task.arrival)});
    table.request(next++, {{workload.trace.regions[claim.region], claim.mode}}, Time(task.arrival), {});
  };
  while (next < live) timed(arrive);
  microseconds.clear();
  while (state.KeepRunningBatch(2 * kReplacements)) {
    while (next < live + kReplacements) {
      std::swap(running[random() % running.size()], running.back());
      const TaskId done = running.back();
      running.pop_back();
      timed([&] { table.leave(done, Time(workload.trace.tasks[next].arrival), true); });
      timed(arrive);
    }
  }
  std::ranges::sort(microseconds);
  state.counters["p99_us"] = microseconds[microseconds.size() * 99 / 100];
  state.counters["waiting"] = static_cast<double>(live - std::ssize(running));
  state.SetLabel(fmt::format("target: p99 of {} us", live / 10));
}
BENCHMARK_CAPTURE(decide, even, 0)->Arg(1000)->Arg(10'000)->Iterations(1)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(decide, skewed, 1)->Arg(1000)->Arg(10'000)->Iterations(1)->Unit(benchmark::kMicrosecond);

// The worst queue: every task wants to write the same device.
void hand_on_one_device(benchmark::State& state) {
  const region::NameIndex devices = index_of({"sw"});
  const Claim claim = {region::Region::from_pattern("sw"), Mode::exclusive};
  Table table(devices);
  TaskId next = 0;
  const auto arrive = [&] {
    table.enter(next, {"task"});
    table.request(next++, {claim}, {}, {});
  };
  while (next < state.range()) arrive();
  for ([[maybe_unused]] auto _ : state) {
    table.leave(table.take_verdicts().at(0).task, {}, true);
    arrive();
  }
}
BENCHMARK(hand_on_one_device)->Arg(1000)->Arg(10'000)->Unit(benchmark::kMicrosecond);

// A task that adds a device, and then one that writes another.
void add_and_lock_one_device(benchmark::State& state) {
  region::NameIndex devices = index_of(schedule::generate({1, state.range() / 92, 92, 1}).devices);
  Table table(devices);
  for ([[maybe_unused]] auto _ : state) {
    table.request(1, {{region::Region::from_names({"new"}), Mode::exclusive}}, {}, {});
    devices.find("new") ? devices.erase("new") : void(devices.insert("new"));
    table.devices_changed({});
    table.leave(1, {}, true);
    table.request(2, {{read_pattern("dc1.pod1.sw7", devices), Mode::exclusive}}, {}, {});
    table.leave(2, {}, true);
    benchmark::DoNotOptimize(table.take_verdicts());
  }
}
BENCHMARK(add_and_lock_one_device)->Arg(92)->Arg(141'312)->Unit(benchmark::kMicrosecond);

void lock_and_add_all_devices(benchmark::State& state) {
  const std::vector<std::string> names = schedule::generate({1, state.range() / 92, 92, 1}).devices;
  for ([[maybe_unused]] auto _ : state) {
    region::NameIndex devices;
    Table table(devices);
    table.request(1, {{region::Region::from_names(names), Mode::exclusive}}, {}, {});
    for (const std::string& name : names) devices.insert(name);
    table.devices_changed({});
    table.leave(1, {}, true);
  }
}
BENCHMARK(lock_and_add_all_devices)->Arg(141'312)->Arg(1'413'120)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace interlock::lock
