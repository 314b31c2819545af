#include "cluster/restart.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <thread>
#include <vector>

#include "base/process.hpp"

namespace interlock::cluster {
namespace {

constexpr const char* kRestartMark = "INTERLOCK_RESTARTED";

// Made beforehand, since a signal handler may not allocate.
struct NextRun {
  std::vector<std::string> words;  // The arguments, then the environment.
  std::vector<char*> arguments;
  std::vector<char*> environment;
  int kept = -1;
  Log log;
};

const NextRun* next_run = nullptr;
std::atomic<bool> restarts_forbidden = false;

// The earlier run's children are this one's, and would stay as zombies.
void bury_orphans() {
  std::ifstream children(fmt::format("/proc/self/task/{}/children", ::getpid()));
  const std::vector<pid_t> orphans(std::istream_iterator<pid_t>(children), {});
  std::thread([orphans] {
    for (const pid_t orphan : orphans) TEMP_FAILURE_RETRY(::waitpid(orphan, nullptr, 0));
  }).detach();
}

// The mark holds the kept descriptor. It is taken out of the environment, which children inherit.
std::optional<int>& restart_mark() {
  static std::optional<int> mark = []() -> std::optional<int> {
    const char* const value = std::getenv(kRestartMark);
    if (value == nullptr) return std::nullopt;
    const int kept = std::atoi(value);
    ::unsetenv(kRestartMark);
    ::prctl(PR_SET_NAME, "interlock");
    ::fcntl(kept, F_SETFD, FD_CLOEXEC);
    bury_orphans();
    return kept;
  }();
  return mark;
}

}  // namespace

bool was_restarted() { return restart_mark().has_value(); }

Descriptor take_kept_descriptor() {
  return Descriptor(was_restarted() ? std::exchange(*restart_mark(), -1) : -1);
}

void allow_restarts(int kept, Log log) {
  auto* const run = new NextRun{.kept = kept, .log = std::move(log)};
  std::istringstream line(read_file("/proc/self/cmdline"));
  for (std::string word; std::getline(line, word, '\0');) run->words.push_back(word);
  const std::size_t count = run->words.size();
  Environment environment = own_environment();
  environment[kRestartMark] = std::to_string(kept);
  for (const auto& [name, value] : environment) run->words.push_back(fmt::format("{}={}", name, value));
  for (std::string& word : run->words)
    (run->arguments.size() < count ? run->arguments : run->environment).push_back(word.data());
  run->arguments.push_back(nullptr);
  run->environment.push_back(nullptr);
  next_run = run;
}

void forbid_restarts() { restarts_forbidden = true; }

void restart(std::string_view cause) {
  next_run != nullptr ? next_run->log(cause) : fmt::print(stderr, "interlock: {}\n", cause);
  restart_at_once(0);
}

void restart_at_once(int /*signal*/) {
  if (next_run != nullptr && !restarts_forbidden) {
    ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    ::fcntl(next_run->kept, F_SETFD, 0);
    ::execve("/proc/self/exe", next_run->arguments.data(), next_run->environment.data());
  }
  ::_exit(EXIT_FAILURE);
}

}  // namespace interlock::cluster
