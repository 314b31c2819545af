#include "schedule/history.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "region/syntax.hpp"

namespace interlock::schedule {

Trace::Stage History::read_stage(const Json& locks) {
  Trace::Stage stage;
  for (const Json& lock : locks) {
    std::string pattern = lock.value("pattern", "");
    for (const std::string& name : lock.value("names", std::vector<std::string>())) {
      // A resource. In a trace it could only be a device, which patterns would then cover.
      if (name.starts_with('<') && name.ends_with('>')) continue;
      pattern += (pattern.empty() ? "" : "|") + region::escape(name);
      listed_.push_back(name);
    }
    if (pattern.empty()) continue;
    stage.claims.push_back({trace_.region_for(pattern),
                            lock.at("mode") == "shared" ? lock::Mode::shared : lock::Mode::exclusive});
  }
  return stage;
}

void History::add(const Json& task) {
  if (task.contains("retry_of")) run_again_.push_back(task["retry_of"].dump());
  if (!task.contains("ended")) return;
  const auto time = [](const Json& text) { return parse_time(text.get<std::string>()); };
  const Json& requests = task.at("lock_requests");
  Trace::Task run = {.id = task.at("id").dump(), .name = task.at("name"), .urgent = task.at("urgent")};
  // Work is all the time between an answer and the next request, or the end.
  for (auto request = requests.begin(); request != requests.end(); ++request) {
    Trace::Stage stage = request->at("granted") ? read_stage(request->at("locks")) : Trace::Stage();
    if (run.stages.empty()) run.arrival = time(request->at("asked")).time_since_epoch();
    if (!stage.claims.empty()) run.stages.push_back(std::move(stage));
    const Time until = time(request + 1 == requests.end() ? task["ended"] : (request + 1)->at("asked"));
    if (!run.stages.empty())
      run.stages.back().work += std::max(until - time(request->at("answered")), Duration::zero());
  }
  if (run.stages.empty()) return;
  trace_.tasks.push_back(std::move(run));
}

Workload History::finish(std::vector<std::string> devices) && {
  std::vector<Trace::Task>& tasks = trace_.tasks;
  std::ranges::sort(run_again_);
  std::erase_if(tasks,
                [&](const Trace::Task& task) { return std::ranges::binary_search(run_again_, task.id); });
  if (tasks.empty()) reject("the workspace has no finished task that took a lock");
  std::ranges::stable_sort(tasks, {}, &Trace::Task::arrival);
  const Duration origin = tasks.front().arrival;
  for (Trace::Task& task : tasks) task.arrival -= origin;
  std::ranges::move(listed_, std::back_inserter(devices));
  return {std::move(trace_), region::Region::from_names(std::move(devices)).names()};
}

}  // namespace interlock::schedule
