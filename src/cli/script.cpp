#include "cli/script.hpp"

#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/process.hpp"
#include "cli/server_access.hpp"
#include "cli/task_watcher.hpp"

namespace interlock::cli {
namespace {

// Each run keeps the first one's age, so the oldest always wins and few are needed. This only stops a loop.
constexpr int kMostRuns = 100;

// How long a script whose task has ended gets to finish by itself, and then to obey SIGTERM.
constexpr Duration kGrace{2000};

volatile std::sig_atomic_t interrupted = 0;

// The first signal aborts the task. A second ends this process, which aborts it too, without the report.
void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
}

// A compiled program or a script of another language is run as it is.
bool is_python(const Path& file) {
  return file.extension() == ".py" || file.extension() == ".occam" || ::access(file.c_str(), X_OK) != 0;
}

Launch launch_of(const Console& console, const client::Address& address, const Script& script,
                 std::int64_t task) {
  using enum Launch::Stream;
  Launch launch = {.arguments = script.command,
                   .environment = own_environment(),
                   .input = script.silent ? discard : inherit,
                   .output = script.silent  ? discard
                             : console.json ? to_stderr
                                            : inherit,
                   .errors = inherit,
                   .own_session = false};
  Environment& environment = *launch.environment;
  environment["INTERLOCK_TASK"] = std::to_string(task);
  address.pass_on(environment);
  std::string& path = environment["PYTHONPATH"];
  path = (data_folder() / "python").string() + (path.empty() ? "" : ":") + path;
  if (is_python(script.command[0])) {
    // Dropping the first entry of the path keeps a folder named interlock, where the command runs, from
    // hiding ours.
    launch.arguments.insert(
        launch.arguments.begin(),
        {address.workspace ? address.workspace->settings().value("python", "python3") : "python3", "-uc",
         "import sys; sys.path[0] or sys.path.pop(0); from interlock.runner import main; main()"});
  } else {
    launch.arguments[0] = std::filesystem::absolute(script.command[0]);
  }
  return launch;
}

// Nothing if the script went through, and otherwise why the task must be aborted.
std::optional<std::string> supervise(Process& process, const TaskWatcher& watcher) {
  std::optional<int> status;
  while (!status && interrupted == 0 && !watcher.saw_end()) status = process.wait(Duration(100));
  if (interrupted != 0) return "it was interrupted";
  if (!status) return "its script outlived it";
  if (*status == 0) return std::nullopt;
  return *status > 128 ? fmt::format("its script was killed by signal {}", *status - 128)
                       : fmt::format("its script exited with status {}", *status);
}

Json end_task(const Console& console, client::Client& client, std::int64_t task,
              const std::optional<std::string>& fault) {
  const std::string path =
      client::task_path(task, fault ? "/abort?detail=outcomes" : "/commit?detail=outcomes");
  const Json fields = {{"message", fault.value_or("")}};
  // The next server has recovered the task, and says how it ended. A dying one may still take a connection.
  for (int tries_left = 2;; --tries_left) {
    try {
      return client.post(path, fields);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::unavailable || tries_left == 0) throw;
      say(fmt::format("interlock: {}; asking the next one", error.what()));
    }
    client = connect(console);
  }
}

Json run_once(const Console& console, client::Client& client, const Script& script, const Json& fields) {
  const std::int64_t task = client.begin_task(fields);
  if (script.on_begin) script.on_begin(task);
  const TaskWatcher watcher(client.address(), task);
  Process process(launch_of(console, client.address(), script, task));
  Json report = end_task(console, client, task, supervise(process, watcher));
  if (interrupted == 0) process.wait(kGrace);
  process.signal(SIGTERM);
  process.wait(kGrace);
  return report;
}

}  // namespace

Json run_script(const Console& console, client::Client& client, const Script& script, Json fields) {
  catch_interrupts();
  for (int run = 1;; ++run) {
    Json report = run_once(console, client, script, fields);
    const std::optional<Error> failure = client::failure_of(report);
    if (!failure || failure->kind() != Error::Kind::retry || interrupted != 0 || run == kMostRuns)
      return report;
    say(fmt::format("{}; running it again", failure->what()));
    fields["retry_of"] = report["id"];
  }
}

}  // namespace interlock::cli
