#include "service/python.hpp"

#include "base/error.hpp"
#include "remote/templates.hpp"

namespace interlock::service {

std::unique_ptr<remote::Channel> PythonHosts::take_idle(const Package& package) {
  const std::scoped_lock lock(mutex_);
  Idle idle = std::move(idle_[package.name]);
  return idle.serial == package.serial && idle.channel && idle.channel->open() ? std::move(idle.channel)
                                                                               : nullptr;
}

Json PythonHosts::call(const Package& package, const device::Access& access, const Json& order,
                       const Serve& serve, Duration timeout) {
  const remote::Deadline deadline = remote::deadline_in(timeout);
  Json message = order;
  auto channel = take_idle(package);
  if (!channel) {
    channel = std::make_unique<remote::Channel>(remote::python_module(access, "interlock.services.host"),
                                                "the Python of " + package.name);
    message["folder"] = package.folder;
    for (const auto& [file, text] : package.files) {
      if (file.ends_with(".py")) message["files"][file] = text;
    }
  }
  while (true) {
    channel->send(to_text(message) + "\n", deadline);
    message = parse_json(channel->receive_until("\n", deadline), "a callback's answer");
    if (!message.contains("ask")) break;
    try {
      message = {{"value", serve(message)}};
    } catch (const Error& error) {
      message = {{"error", error.what()}};
    }
  }
  const std::scoped_lock lock(mutex_);
  idle_[package.name] = {package.serial, std::move(channel)};
  if (message.contains("error")) reject("{}", message["error"].get<std::string>());
  return message["value"];
}

}  // namespace interlock::service
