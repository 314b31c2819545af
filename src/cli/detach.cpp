#include "cli/detach.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/server_access.hpp"

namespace interlock::cli {
namespace {

Path log_file(const client::Address& address, std::int64_t task) {
  const std::string name = fmt::format("task-{}.log", task);
  if (!address.workspace) return std::filesystem::absolute("interlock-" + name);
  const Path folder = address.workspace->state_folder() / "runs";
  std::filesystem::create_directories(folder);
  return folder / name;
}

void leave_terminal(const Path& file) {
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor log(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!log) fail_system("cannot write " + file.string());
  ::dup2(nothing.get(), STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(log.get(), stream);
}

}  // namespace

std::optional<int> detach(const Console& console, std::function<void(std::int64_t)>& on_begin) {
  const client::Address address = address_of(console);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_system("cannot detach");
  const Descriptor from_child(ends[0]);
  const auto to_parent = std::make_shared<Descriptor>(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) fail_system("cannot detach");
  if (child == 0) {
    ::setsid();
    on_begin = [address, to_parent](std::int64_t task) {
      if (!*to_parent) return;
      leave_terminal(log_file(address, task));
      ::dprintf(to_parent->get(), "%ld", task);
      to_parent->close();
    };
    return std::nullopt;
  }

  to_parent->close();
  const std::string id = read_all(from_child, "the detached run");
  if (id.empty()) {  // It has said why it began no task.
    int status = 0;
    ::waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : kNo;
  }
  const std::string log = log_file(address, std::stoll(id));
  Json task = connect(console).get(client::task_path(std::stoll(id)));
  task.update({{"log", log}, {"pid", child}});
  console.result(task, [&] {
    return fmt::format(
        "Task {0} has begun, with its output in {1}.\n`interlock task show {0}` says how it stands.\n", id,
        log);
  });
  return kDone;
}

}  // namespace interlock::cli
