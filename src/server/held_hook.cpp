#include "server/held_hook.hpp"

#include "base/error.hpp"
#include "server/log.hpp"

namespace interlock::server {
namespace {

constexpr std::chrono::seconds kHookTimeout{60};

void run_hook(const Launch& launch, lock::TaskId task, const std::string& summary) {
  try {
    const Finished finished = run_process(launch, summary + "\n", kHookTimeout);
    if (!finished.status) fail(Error::Kind::failed, "it ran for over {} s", kHookTimeout.count());
    if (finished.status != 0)
      fail(Error::Kind::failed, "exit status {}: {}", *finished.status, finished.errors);
  } catch (const Error& error) {
    log_warning("on_held failed", {{"task", task}, {"reason", error.what()}});
  }
}

}  // namespace

void HeldHook::notify(lock::TaskId task, const std::string& summary, const device::Access& access) {
  log_warning("task held", {{"task", task}});
  if (!access.settings.contains("on_held")) return;
  Launch launch = {{"/bin/sh", "-c", access.settings["on_held"]}, access.environment, access.workspace};
  (*launch.environment)["INTERLOCK_HELD_TASK"] = std::to_string(task);
  runs_.push_back(std::async(std::launch::async, run_hook, std::move(launch), task, summary));
}

bool HeldHook::busy() {
  std::erase_if(runs_,
                [](const auto& run) { return run.wait_for(Duration(0)) == std::future_status::ready; });
  return !runs_.empty();
}

}  // namespace interlock::server
