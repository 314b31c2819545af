#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include "client/client.hpp"
#include "interlock/interlock.hpp"

namespace interlock {
namespace {

// A one-device get/set/apply task through the C++ API, with its syncs, in a fleet of the given size.
void one_device_task(benchmark::State& state) {
  const Path folder = std::filesystem::temp_directory_path() / fmt::format("interlock-bench-{}", ::getpid());
  const auto space = workspace::Workspace::create(folder, true);
  const TaskOptions options = {.program = own_program().parent_path() / "interlock"};
  {
    Value devices;
    for (int i = 0; i < state.range(0); ++i) devices[fmt::format("sw{}", i)] = {{"mtu", 1500}};
    Task task(folder, options);
    task.network(".*", {.create = true}).call("add", {{"devices", devices}});
    task.commit();
  }
  std::int64_t next = 0;
  for ([[maybe_unused]] auto run : state) {
    const std::string name = fmt::format("sw{}", (next += 7919) % state.range(0));
    Task task(folder, options);
    Network one = task.network(name);
    one.set("mtu", one.get("mtu").at(name).get<int>() + 1);
    one.apply("push");
    task.commit();
  }
  client::Client::connect({space}, options.program).post("/stop", Value::object());
  std::filesystem::remove_all(folder);
}

BENCHMARK(one_device_task)
    ->Arg(100)
    ->Arg(141'312)
    ->Iterations(300)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace interlock
