#include "server/proposal.hpp"

namespace interlock::server {
namespace {

constexpr std::size_t kStepsToAPage = 1000;
constexpr std::size_t kMostBlamedObjects = 100;

}  // namespace

Proposal::Proposal(const Json& solution)
    : state(solution.value("status", "")),
      reason(solution.value("reason", "")),
      waves_(solution.at("waves")),
      blame_(solution.value("blame", Json())) {
  if (blame_.is_object()) {
    auto& objects = blame_["objects"].get_ref<Json::array_t&>();
    objects.resize(std::min(objects.size(), kMostBlamedObjects));
  }
  for (const Json& step : solution.at("steps")) {
    unbegun_[step.value("text", "")].push_back(steps_.size());
    steps_.push_back({to_text(step)});
  }
}

void Proposal::adopt(engine::TaskId task, const std::vector<std::string>& steps) {
  tasks_[task];
  for (const std::string& text : steps) {
    const auto alike = unbegun_.find(text);
    if (alike == unbegun_.end() || alike->second.empty()) continue;
    steps_[alike->second.front()].task = task;
    alike->second.pop_front();
  }
}

void Proposal::note_state(engine::TaskId task, std::string_view state) {
  if (const auto own = tasks_.find(task); own != tasks_.end()) own->second = state;
}

void Proposal::write_summary(JsonWriter& out) const {
  out.key("id").string(id).key("name").string(name).key("state").string(state);
  out.key("author").string(author).key("created").string(format_time(created));
  if (!approver.empty()) out.key("approver").string(approver);
  const auto is_done = [&](const Step& step) { return step.task && tasks_.at(*step.task) == "committed"; };
  out.key("step_count")
      .number(steps_.size())
      .key("steps_done")
      .number(std::ranges::count_if(steps_, is_done));
  out.key("waves").number(waves_);
}

void Proposal::write_detail(JsonWriter& out, std::size_t first_step) const {
  out.key("source").string(source);
  if (!reason.empty()) out.key("reason").string(reason);
  if (!obstacle.empty()) out.key("obstacle").string(obstacle);
  if (blame_.is_object()) out.key("blame").raw(to_text(blame_));
  const std::size_t end = std::min(steps_.size(), first_step + kStepsToAPage);
  out.key("steps").open('[');
  for (std::size_t index = first_step; index < end; ++index) {
    const Step& step = steps_[index];
    out.open('{').members(step.members);
    if (step.task) out.key("task").number(*step.task).key("state").string(tasks_.at(*step.task));
    out.close('}');
  }
  out.close(']');
  if (end < steps_.size()) out.key("next").number(end);
}

}  // namespace interlock::server
