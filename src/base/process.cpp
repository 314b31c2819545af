#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>

#include "base/error.hpp"

namespace interlock {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

int poll_timeout(Duration timeout) { return static_cast<int>(std::clamp<long>(timeout.count(), 0, INT_MAX)); }

// The child's side of a spawn: its streams, folder, signals and session.
class SpawnPlan {
 public:
  explicit SpawnPlan(const Launch& launch) {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
    if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions_, launch.folder.c_str());
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                               (launch.own_session ? POSIX_SPAWN_SETSID : 0));
  }
  SpawnPlan(const SpawnPlan&) = delete;
  SpawnPlan& operator=(const SpawnPlan&) = delete;
  ~SpawnPlan() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  // Returns the parent's side, if there is one.
  Descriptor connect(int fd, Launch::Stream stream) {
    using enum Launch::Stream;
    if (stream == discard) posix_spawn_file_actions_addopen(&actions_, fd, "/dev/null", O_RDWR, 0);
    if (stream == to_stderr) posix_spawn_file_actions_adddup2(&actions_, STDERR_FILENO, fd);
    if (stream != pipe) return Descriptor();
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_system("cannot make a pipe");
    if (fd != STDIN_FILENO) std::swap(ends[0], ends[1]);
    child_ends_.emplace_back(ends[0]);
    posix_spawn_file_actions_adddup2(&actions_, ends[0], fd);
    return Descriptor(ends[1]);
  }

  pid_t spawn(const Launch& launch) {
    posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1);
    std::vector<std::string> variables;
    for (const auto& [name, value] : launch.environment.value_or(Environment())) {
      variables.push_back(fmt::format("{}={}", name, value));
    }
    pid_t pid = 0;
    errno = posix_spawnp(&pid, launch.arguments.at(0).c_str(), &actions_, &attributes_,
                         c_strings(launch.arguments).data(),
                         launch.environment ? c_strings(variables).data() : environ);
    if (errno != 0) fail_system("cannot start " + launch.arguments[0]);
    return pid;
  }

 private:
  posix_spawn_file_actions_t actions_;
  posix_spawnattr_t attributes_;
  std::vector<Descriptor> child_ends_;
};

void read_some(Descriptor& pipe, std::string& into) {
  std::array<char, 65536> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(pipe.get(), buffer.data(), buffer.size()));
  if (count > 0) {
    into.append(buffer.data(), count);
  } else {
    pipe.close();
  }
}

void write_some(const Descriptor& pipe, std::string_view& rest) {
  const ssize_t count = ::write(pipe.get(), rest.data(), std::min<std::size_t>(rest.size(), PIPE_BUF));
  rest.remove_prefix(count < 0 ? rest.size() : count);
}

}  // namespace

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

Process::Process(const Launch& launch) : own_session_(launch.own_session) {
  SpawnPlan plan(launch);
  input = plan.connect(STDIN_FILENO, launch.input);
  output = plan.connect(STDOUT_FILENO, launch.output);
  errors = plan.connect(STDERR_FILENO, launch.errors);
  pid_ = plan.spawn(launch);
  exit_watch_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
}

Process::~Process() {
  if (status_) return;
  signal(SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

void Process::signal(int number) const {
  if (!status_) ::kill(own_session_ ? -pid_ : pid_, number);
}

std::optional<int> Process::wait(Duration timeout) {
  if (status_) return status_;
  pollfd watch = {exit_watch_.get(), POLLIN, 0};
  ::poll(&watch, 1, poll_timeout(timeout));
  int status = 0;
  if (::waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_;
}

Finished run_process(const Launch& launch, std::string_view input, Duration timeout) {
  using Clock = std::chrono::steady_clock;
  constexpr Duration kExitCheck{50};  // A grandchild may keep the pipes open after the child has gone.
  const auto deadline = Clock::now() + timeout;
  const auto left = [&] { return std::chrono::ceil<Duration>(deadline - Clock::now()); };
  Process process(launch);
  Finished finished;
  while (process.input || process.output || process.errors) {
    if (left() <= Duration(0) || finished.output.size() + finished.errors.size() > kMaxProcessOutput) {
      return finished;
    }
    if (input.empty()) process.input.close();
    const bool exited = process.wait(Duration(0)).has_value();
    std::array<pollfd, 3> watch = {{{process.input.get(), POLLOUT, 0},
                                    {process.output.get(), POLLIN, 0},
                                    {process.errors.get(), POLLIN, 0}}};
    const int ready = ::poll(watch.data(), watch.size(), exited ? 0 : poll_timeout(kExitCheck));
    if (ready == 0 && exited) break;
    if (watch[0].revents != 0) write_some(process.input, input);
    if (watch[1].revents != 0) read_some(process.output, finished.output);
    if (watch[2].revents != 0) read_some(process.errors, finished.errors);
  }
  do {
    finished.status = process.wait(left());
  } while (!finished.status && left() > Duration(0));
  return finished;
}

}  // namespace interlock
