#include "service/python.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "remote/templates.hpp"

namespace interlock::service {

constexpr std::size_t kMostIdlePythons = 20;

std::unique_ptr<remote::Channel> PythonHosts::take_idle(const Package& package,
                                                        const Environment& environment) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(idle_, [&](const Idle& idle) {
    return idle.serial == package.serial && idle.environment == environment;
  });
  if (found == idle_.end()) return nullptr;
  auto channel = std::move(found->channel);
  idle_.erase(found);
  return channel->open() ? std::move(channel) : nullptr;
}

Json PythonHosts::call(const Package& package, const device::Access& access, const Json& order,
                       const Serve& serve, Duration timeout) {
  const remote::Deadline deadline = remote::deadline_in(timeout);
  Json message = order;
  auto channel = take_idle(package, access.environment);
  if (!channel) {
    Launch launch = remote::python_module(access, "interlock.services.host");
    // What follows from a task's request is no part of the task.
    launch.environment->erase("INTERLOCK_TASK");
    channel = std::make_unique<remote::Channel>(launch, "the Python of " + package.name);
    message["folder"] = package.folder;
    for (const auto& [file, text] : package.files) {
      if (file.ends_with(".py")) message["files"][file] = text;
    }
  }
  std::optional<Error> refusal;
  while (true) {
    channel->send(to_text(message) + "\n", deadline);
    message = parse_json(channel->receive_until("\n", deadline), "a callback's answer");
    if (!message.contains("ask")) break;
    try {
      message = {{"value", serve(message)}};
    } catch (const Error& error) {
      refusal = error;
      message = {{"error", error.what()}};
    }
  }
  const std::scoped_lock lock(mutex_);
  idle_.push_front({package.serial, access.environment, std::move(channel)});
  if (idle_.size() > kMostIdlePythons) idle_.pop_back();
  if (!message.contains("error")) return message["value"];
  const std::string error = message["error"];
  throw Error(refusal && error.ends_with(refusal->what()) ? refusal->kind() : Error::Kind::input, error);
}

}  // namespace interlock::service
