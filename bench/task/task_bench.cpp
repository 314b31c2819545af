// The jobs of bench/interfaces_bench.py through the C++ API, with their syncs.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "client/client.hpp"
#include "interlock/interlock.hpp"

namespace interlock {
namespace {

constexpr int kPodSize = 92;

// A workspace of simulated devices, with its server.
class Fleet {
 public:
  explicit Fleet(int size) : size_(size) {
    Value devices;
    for (int i = 0; i < size; ++i) devices[fmt::format("pod{}-sw{}", i / kPodSize, i)] = {{"mtu", 1500}};
    Task task(space_.root(), options_);
    task.network(".*", {.create = true}).call("add", {{"devices", devices}});
    task.commit();
  }

  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;

  ~Fleet() {
    client::Client::connect({space_}, options_.program).post("/stop", Value::object());
    std::error_code ignored;
    std::filesystem::remove_all(space_.root(), ignored);
  }

  void run(const std::string& pattern, const std::function<void(Network&)>& job) {
    Task task(space_.root(), options_);
    Network network = task.network(pattern);
    job(network);
    task.commit();
  }

  int any_device() { return static_cast<int>(random_() % size_); }
  Value new_value() { return random_(); }

 private:
  int size_;
  std::mt19937 random_;
  workspace::Workspace space_ = workspace::Workspace::create(
      std::filesystem::temp_directory_path() / fmt::format("interlock-bench-{}-{}", ::getpid(), size_), true);
  TaskOptions options_ = {.program = own_program().parent_path() / "interlock"};
};

Fleet& fleet_for(const benchmark::State& state) {
  static std::map<int, Fleet> fleets;
  const int size = static_cast<int>(state.range(0));
  return fleets.try_emplace(size, size).first->second;
}

void one_device(benchmark::State& state) {
  Fleet& fleet = fleet_for(state);
  for ([[maybe_unused]] auto run : state) {
    const int device = fleet.any_device();
    fleet.run(fmt::format("pod{}-sw{}", device / kPodSize, device), [&](Network& one) {
      one.get("mtu");
      one.set("mtu", fleet.new_value());
      one.apply("push");
    });
  }
}

void upgrade_a_pod(benchmark::State& state) {
  Fleet& fleet = fleet_for(state);
  for ([[maybe_unused]] auto run : state) {
    fleet.run(fmt::format("pod{}-.*", fleet.any_device() / kPodSize), [&](Network& pod) {
      pod.apply("drain");
      pod.set("firmware", fleet.new_value());
      pod.apply("push");
      pod.apply("undrain");
    });
  }
}

void get_on_all(benchmark::State& state) {
  Fleet& fleet = fleet_for(state);
  for ([[maybe_unused]] auto run : state) fleet.run(".*", [](Network& all) { all.get("mtu"); });
}

void set_on_all(benchmark::State& state) {
  Fleet& fleet = fleet_for(state);
  for ([[maybe_unused]] auto run : state)
    fleet.run(".*", [&](Network& all) { all.set("owner", fleet.new_value()); });
}

void in_each_fleet(benchmark::internal::Benchmark* job) {
  job->Arg(100)->Arg(141'312)->Arg(1'413'120)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(one_device)->Apply(in_each_fleet)->Iterations(100);
BENCHMARK(upgrade_a_pod)->Apply(in_each_fleet)->Iterations(20);
BENCHMARK(get_on_all)->Apply(in_each_fleet)->Iterations(2);
BENCHMARK(set_on_all)->Apply(in_each_fleet)->Iterations(2);

}  // namespace
}  // namespace interlock
