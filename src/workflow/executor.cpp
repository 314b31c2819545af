#include "workflow/executor.hpp"

#include <atomic>
#include <thread>

#include "base/error.hpp"

namespace interlock::workflow {
namespace {

constexpr std::size_t kMostTasksAtOnce = 32;

std::vector<std::string> written_devices(const Batch& batch) {
  std::vector<std::string> devices = batch.devices;
  for (const auto& write : batch.writes) devices.push_back(write.first.device);
  sort_distinct(devices);
  return devices;
}

}  // namespace

Executor::Executor(const Observation& observation, EngineAccess access, Json fields)
    : observation_(observation), access_(std::move(access)), fields_(std::move(fields)) {
  fields_["on_failure"] = "rollback";
  for (const sfp::Site::Device& device : observation.site().devices) {
    if (std::ranges::binary_search(observation.scope(), device.name))
      expected_[device.name] = observation.relevant(device.attributes.to_json());
  }
}

void Executor::check_links(client::OwnTask& task, const Json& region, const Json& devices) const {
  std::map<std::string, Json> links;
  for (const Json& link : task.get(region, {{"links", true}}))
    links[link_label(link)] = observation_.relevant(link.at("value"));
  for (const sfp::Site::Link& link : observation_.site().links) {
    if (!devices.contains(link.a_end) || !devices.contains(link.z_end)) continue;
    const auto now = links.extract(link.label);
    if (!now || now.mapped() != observation_.relevant(link.attributes.to_json())) {
      fail(Error::Kind::retry, "the plan is stale: the link {} has changed", link.label);
    }
  }
  if (!links.empty()) fail(Error::Kind::retry, "the plan is stale: the link {} is new", links.begin()->first);
}

// What the wave's other batches write to a shared device may be old or new.
void Executor::check_fresh(client::OwnTask& task, const Json& region, const Batch& batch) {
  const Json devices = task.get(region);
  if (observation_.uses_links()) check_links(task, region, devices);
  const std::lock_guard lock(mutex_);
  for (const auto& [device, attributes] : devices.items()) {
    const auto expected = expected_.find(device);
    if (expected == expected_.end()) continue;
    const Json found = observation_.relevant(attributes);
    for (const Json* side : {&found, &std::as_const(expected->second)}) {
      for (const auto& item : side->items()) {
        const Json was = expected->second.value(item.key(), Json());
        const Json is = found.value(item.key(), Json());
        if (was == is ||
            (wave_writes_.contains({device, item.key()}) && !batch.writes.contains({device, item.key()})))
          continue;
        fail(Error::Kind::retry, "the plan is stale: `{}` of {} has changed", item.key(), device);
      }
    }
  }
}

void Executor::perform(client::OwnTask& task, const Batch& batch) {
  const std::vector<std::string> own = written_devices(batch);
  std::vector<std::string> seen = own;
  std::ranges::copy_if(observation_.scope(), std::back_inserter(seen),
                       [&](const std::string& device) { return !wave_devices_.contains(device); });
  const Json written = task.open({{"names", own}});
  const Json read = task.open({{"names", seen}});
  task.call("lock", {{"write", Json::array({written})}, {"read", Json::array({read})}});
  check_fresh(task, read, batch);

  // Functions read the new values from the store. But only a function may say that a device is drained.
  Json values = Json::object();
  for (const auto& [key, value] : batch.writes) values[key.attribute][key.device] = value;
  const Json drained = values.value("drained", Json::object());
  values.erase("drained");
  for (const auto& [attribute, by_device] : values.items()) {
    task.call("set", {{"region", written}, {"attribute", attribute}, {"values", by_device}});
  }
  const Json targets = task.open({{"names", batch.devices}});
  for (Json call : batch.calls) {
    call["region"] = targets;
    task.call("apply", call);
  }

  const Json after = task.get(written);
  for (const auto& [device, value] : drained.items()) {
    if ((after.at(device).value("drained", Json()) == true) == (value == true)) continue;
    reject("{} says that `drained` of {} becomes {}, but its functions do not make it so", batch.steps[0],
           device, to_text(value));
  }
  const std::lock_guard lock(mutex_);
  for (const auto& [device, attributes] : after.items())
    expected_[device] = observation_.relevant(attributes);
}

Result Executor::run(client::Client& client, const Batch& batch) {
  Json fields = fields_;
  fields["arguments"] = batch.steps;
  client::OwnTask task(client, std::move(fields));
  const std::shared_ptr<void> watcher = access_.watch(task.id());
  const Json report = task.run([&] { perform(task, batch); });
  std::optional<Error> failure = client::failure_of(report);
  // A device that has been removed makes the plan stale too.
  if (failure && failure->kind() == Error::Kind::not_found)
    failure = Error(Error::Kind::retry, failure->what());
  return {task.id(), report.at("state"), batch.steps, failure};
}

std::vector<Result> Executor::run(const Wave& wave) {
  wave_writes_.clear();
  wave_devices_.clear();
  for (const Batch& batch : wave) {
    for (const auto& write : batch.writes) wave_writes_.insert(write.first);
    for (std::string& device : written_devices(batch)) wave_devices_.insert(std::move(device));
  }
  std::vector<Result> results(wave.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  const auto work = [&] {
    std::optional<client::Client> client;
    for (std::size_t batch = 0; !failed && (batch = next++) < wave.size();) {
      try {
        if (!client) client = access_.connect();
        results[batch] = run(*client, wave[batch]);
      } catch (const Error& error) {
        results[batch] = {.state = "unknown", .steps = wave[batch].steps, .failure = error};
      }
      if (results[batch].failure) failed = true;
    }
  };
  {
    std::vector<std::jthread> workers;
    while (workers.size() < std::min(wave.size(), kMostTasksAtOnce)) workers.emplace_back(work);
  }
  std::erase_if(results, [](const Result& result) { return result.steps.empty(); });
  return results;
}

}  // namespace interlock::workflow
