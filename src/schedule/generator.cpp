#include "schedule/generator.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <random>
#include <set>

#include "base/error.hpp"

namespace interlock::schedule {
namespace {

constexpr double kHourMs = 3'600'000;

// Each kind of task has a log-normal duration.
struct Workflow {
  const char* reading;
  const char* writing;
  double median_hours;
};
constexpr std::array<Workflow, 3> kWorkflows = {
    {{"ping_test", "drain", 0.02}, {"audit", "push", 0.2}, {"survey", "upgrade", 2}}};

void check_range(std::string_view what, double value, double least, double most) {
  if (!(value >= least && value <= most))
    reject("{} must be between {} and {}, not {}", what, least, most, value);
}

void check_recipe(const Recipe& recipe) {
  constexpr double kMost = 5e6;
  double devices = 1;
  for (const auto& [what, count] :
       {std::pair("datacenters", recipe.datacenters), {"pods", recipe.pods}, {"switches", recipe.switches}}) {
    check_range(fmt::format("the number of {}", what), static_cast<double>(count), 1, kMost);
    devices *= static_cast<double>(count);
  }
  check_range("the number of devices", devices, 1, kMost);
  check_range("the number of tasks", static_cast<double>(recipe.tasks), 1, 1e6);
  check_range("the arrivals per hour", recipe.arrivals_per_hour, 0.5, 1e9);
  check_range("the share of reads", recipe.read_share, 0, 1);
  check_range("the skew", recipe.skew, 0, 10);
  check_range("the share of tasks with several regions", recipe.multi_region_share, 0, 1);
}

class Generator {
 public:
  explicit Generator(const Recipe& recipe) : recipe_(recipe), random_(recipe.seed) {
    std::vector<double> weights(recipe.datacenters * recipe.pods);
    for (std::size_t rank = 0; rank < weights.size(); ++rank)
      weights[rank] = std::pow(rank + 1, -recipe.skew);
    pod_ranks_.param({weights.begin(), weights.end()});
  }

  Trace trace() {
    double hours = 0;
    for (std::int64_t id = 1; id <= recipe_.tasks; ++id) {
      hours += std::exponential_distribution(recipe_.arrivals_per_hour)(random_);
      add_task(id, Duration(std::llround(hours * kHourMs)));
    }
    return std::move(trace_);
  }

 private:
  bool chance(double share) { return std::bernoulli_distribution(share)(random_); }
  std::int64_t up_to(std::int64_t most) {
    return std::uniform_int_distribution<std::int64_t>(1, most)(random_);
  }

  void add_task(std::int64_t id, Duration arrival) {
    const Workflow& workflow = kWorkflows.at(workflows_(random_));
    const bool reads = chance(recipe_.read_share);
    const std::int64_t stages = chance(recipe_.multi_region_share) ? 1 + up_to(2) : 1;
    const double hours = std::lognormal_distribution(std::log(workflow.median_hours), 0.7)(random_);
    Trace::Task task = {std::to_string(id), reads ? workflow.reading : workflow.writing, arrival};
    for (std::int64_t i = 0; i < stages; ++i) {
      task.stages.push_back(
          {{{trace_.region_for(pattern()), reads ? lock::Mode::shared : lock::Mode::exclusive}},
           Duration(1 + std::llround(hours * kHourMs) / stages)});
    }
    trace_.tasks.push_back(std::move(task));
  }

  std::string some_of(std::set<std::int64_t> chosen, std::int64_t most) {
    for (std::int64_t draws = up_to(7); draws > 0; --draws) chosen.insert(up_to(most));
    return fmt::format("({})", fmt::join(chosen, "|"));
  }

  std::string pattern() {
    const std::int64_t rank = pod_ranks_(random_);
    const std::int64_t datacenter = rank % recipe_.datacenters + 1;
    const std::int64_t pod = rank / recipe_.datacenters + 1;
    switch (shapes_(random_)) {
      case 0:
        return fmt::format(R"(dc{}\.pod{}\.sw{})", datacenter, pod, some_of({}, recipe_.switches));
      case 1:
        return fmt::format(R"(dc{}\.pod{}\..*)", datacenter, pod);
      case 2:
        return fmt::format(R"(dc{}\.pod{}\..*)", datacenter, some_of({pod}, recipe_.pods));
      default:
        return fmt::format(R"(dc{}\..*)", datacenter);
    }
  }

  const Recipe& recipe_;
  std::mt19937_64 random_;
  std::discrete_distribution<std::int64_t> pod_ranks_;
  std::discrete_distribution<std::size_t> workflows_{45, 45, 10};
  std::discrete_distribution<int> shapes_{55, 40, 4.5,
                                          0.5};  // Some switches, a pod, some pods, a datacenter.
  Trace trace_;
};

}  // namespace

Workload generate(const Recipe& recipe) {
  check_recipe(recipe);
  Workload workload = {Generator(recipe).trace()};
  for (std::int64_t datacenter = 1; datacenter <= recipe.datacenters; ++datacenter) {
    for (std::int64_t pod = 1; pod <= recipe.pods; ++pod) {
      for (std::int64_t i = 1; i <= recipe.switches; ++i) {
        workload.devices.push_back(fmt::format("dc{}.pod{}.sw{}", datacenter, pod, i));
      }
    }
  }
  return workload;
}

}  // namespace interlock::schedule
