#include "server/proposal.hpp"

#include <set>

namespace interlock::server {
namespace {

constexpr std::size_t kStepsToAPage = 1000;
constexpr std::size_t kMostBlamedObjects = 100;

// A step's writes to its own device. The batch's first also gets, as DEVICE.ATTRIBUTE, those to no step's
// device.
Json sets_of(const Json& batch, std::size_t step) {
  const Json& sets = batch.at("sets");
  Json own = sets.value(batch.at("devices").at(step).get<std::string>(), Json::object());
  if (step > 0) return own;
  const auto devices = batch["devices"].get<std::set<std::string>>();
  for (const auto& [device, values] : sets.items()) {
    if (devices.contains(device)) continue;
    for (const auto& [name, value] : values.items()) own[fmt::format("{}.{}", device, name)] = value;
  }
  return own;
}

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
  if (!solution.contains("batches")) return;
  auto undescribed = unbegun_;
  for (const Json& batch : solution["batches"]) {
    const Json& calls = batch.at("calls");
    for (std::size_t at = 0; at < batch.at("steps").size(); ++at) {
      std::deque<std::size_t>& alike = undescribed.at(batch["steps"][at].get<std::string>());
      const std::string device = batch.at("devices").at(at);
      std::string& members = steps_[alike.at(0)].members;
      alike.pop_front();
      const Json effects = {{"device", device}, {"calls", calls}, {"sets", sets_of(batch, at)}};
      members = JsonWriter().open('{').members(members).members(to_text(effects)).close('}').take();
      for (const Json& call : calls) ++calls_[call.value("function", "")];
    }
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
  out.key("source").string(source).key("calls").raw(to_text(calls_));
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
