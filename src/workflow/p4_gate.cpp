#include "workflow/p4_gate.hpp"

#include <algorithm>
#include <ranges>

#include "client/own_task.hpp"

namespace interlock::workflow {
namespace {

bool is_upgrade(const Json& call) { return call["function"] == "upgrade" || call["function"] == "f_upgrade"; }

bool may_load_programs(const sfp::Site& site, const std::vector<Wave>& waves) {
  const auto has_program = [](const sfp::Site::Device& device) {
    return device.attributes.find("p4_program").has_value();
  };
  bool upgrades = false;
  bool names_program = std::ranges::any_of(site.devices, has_program);
  for (const Batch& batch : waves | std::views::join) {
    for (const auto& write : batch.writes) names_program |= write.first.attribute == "p4_program";
    for (const Json& call : batch.calls | std::views::filter(is_upgrade)) {
      const Json arguments = call.value("arguments", Json::object());
      upgrades = true;
      names_program |= arguments.contains("p4_program") || arguments.contains("program");
    }
  }
  return upgrades && names_program;
}

void ask_about(client::OwnTask& task, const Batch& batch) {
  Json settings = Json::object();
  for (const auto& [key, value] : batch.writes) {
    if (key.attribute.starts_with("p4_")) settings[key.attribute][key.device] = value;
  }
  for (const auto& [attribute, values] : settings.items()) task.set_each(attribute, values);
  for (Json call : batch.calls | std::views::filter(is_upgrade)) {
    call.update({{"function", "p4_cost"}, {"region", task.open({{"names", batch.devices}})}});
    task.call("apply", call);
  }
}

}  // namespace

void ask_p4_gate(client::Client& client, const std::string& name, const sfp::Site& site,
                 const std::vector<Wave>& waves) {
  if (!may_load_programs(site, waves)) return;
  client::OwnTask task(client, {{"name", name}, {"arguments", {"ask the P4 gate"}}, {"dry_run", true}});
  const Json report = task.run([&] {
    for (const Batch& batch : waves | std::views::join) ask_about(task, batch);
  });
  if (const auto failure = client::failure_of(report)) throw Error(*failure);
}

}  // namespace interlock::workflow
