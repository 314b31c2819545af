#include <charconv>
#include <cstdio>
#include <exception>

#include "tests/simulation/history.hpp"
#include "tests/simulation/plants.hpp"

namespace interlock::simulation {
namespace {

constexpr std::string_view kUsage = R"(usage: simulate COMMAND FIRST_SEED [COUNT]
  run     Check the histories, and count what happened in them
  cover   As run, and check that everything which the checks are about has happened
  trace   Tell each history, up to its first breach
  repeat  Check that each history is the same when it is run again
  plants  Check that each planted fault is caught within the histories
)";

// Without these, some check would pass for want of anything to judge.
constexpr std::string_view kNeeded[] = {"crashes: during a rollback",
                                        "crashes: during recovery",
                                        "devices: atomic pushes confirmed",
                                        "devices: probes that found an operation running",
                                        "locks: deadlocks broken",
                                        "locks: granted after a wait",
                                        "locks: waits that timed out",
                                        "operators: borrowings by an emergency task",
                                        "operators: cancellations",
                                        "operators: settlements of some of a task's devices",
                                        "plans: carried out to the end",
                                        "recovery: operations in doubt",
                                        "rollback: devices compared with what was there",
                                        "rollback: stopped, with the task still held",
                                        "rules: moments with no spine to spare",
                                        "rules: moves refused",
                                        "rules: waits that failed",
                                        "services: changes committed",
                                        "services: ports compared",
                                        "store: writes lost in a crash",
                                        "store: writes refused",
                                        "store: writes that landed unacknowledged",
                                        "tasks: dry runs",
                                        "tasks: later batches of a rollout",
                                        "tasks: leases that ran out",
                                        "tasks: released",
                                        "tasks: run again",
                                        "tasks: with failures within a budget"};

struct Seeds {
  std::uint64_t first = 0;
  std::uint64_t count = 1;
  std::uint64_t end() const { return first + count; }
};

void print_breach(std::uint64_t seed, const Breach& breach) {
  fmt::print("seed {} breaks \"{}\": {}\n", seed, breach.promise, breach.how);
  std::fflush(stdout);
}

bool check_histories(Seeds seeds, bool traced, std::span<const std::string_view> needed) {
  // An exception that escapes one of the engine's coroutines ends the process, as it would end a server.
  static std::uint64_t seed = 0;
  static const std::terminate_handler explain = std::set_terminate([] {
    print_breach(seed, {"the server stays up", "it ended the process"});
    explain();
  });
  Counts counts = {{"breaches", 0}};
  for (seed = seeds.first; seed < seeds.end(); ++seed) {
    const Verdict verdict = run_history(seed, counts, traced);
    fmt::print("{}", verdict.trace);
    if (!verdict.breach) continue;
    ++counts["breaches"];
    print_breach(seed, *verdict.breach);
  }
  if (!traced) {
    for (const auto& [event, count] : counts) fmt::print("{:>10}  {}\n", count, event);
  }
  bool covered = true;
  for (const std::string_view event : needed) {
    if (counts.contains(event)) continue;
    fmt::print("{:>10}  {}\n", "NEVER", event);
    covered = false;
  }
  return covered && counts["breaches"] == 0;
}

// The second run goes backwards, so that nothing carries over from one history to the next unseen. Telling a
// history must not change it either, or a breach that `run` finds would not replay.
bool check_repeats(Seeds seeds) {
  Counts counts;
  Counts untold;
  std::vector<std::string> traces;
  for (std::uint64_t seed = seeds.first; seed < seeds.end(); ++seed) {
    traces.push_back(run_history(seed, counts, true).trace);
    run_history(seed, untold, false);
    if (untold == counts) continue;
    fmt::print("seed {} gives another history when it is traced\n", seed);
    return false;
  }
  for (std::uint64_t seed = seeds.end(); seed-- > seeds.first;) {
    if (run_history(seed, counts, true).trace == traces[seed - seeds.first]) continue;
    fmt::print("seed {} gives another history the second time\n", seed);
    return false;
  }
  return true;
}

// A breach counts only if it is the expected one, in a history that has none without the plant.
bool catch_plant(const Planting& planting, Seeds seeds) {
  Counts counts;
  for (std::uint64_t seed = seeds.first; seed < seeds.end(); ++seed) {
    planted = planting.plant;
    const std::optional<Breach> breach = run_history(seed, counts, false).breach;
    planted = Plant::none;
    if (!breach || breach->how.find(planting.breach) == std::string::npos ||
        run_history(seed, counts, false).breach)
      continue;
    fmt::print("{}\n  ", planting.name);
    print_breach(seed, *breach);
    return true;
  }
  fmt::print("{}\n  NOT CAUGHT\n", planting.name);
  return false;
}

bool read_number(std::string_view text, std::uint64_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

int run_command(const std::vector<std::string_view>& words) {
  Seeds seeds;
  const bool has_seeds = (words.size() == 2 || (words.size() == 3 && read_number(words[2], seeds.count))) &&
                         read_number(words[1], seeds.first);
  const std::string_view command = has_seeds ? words[0] : "";
  if (command == "run" || command == "trace") return check_histories(seeds, command == "trace", {}) ? 0 : 1;
  if (command == "cover") return check_histories(seeds, false, kNeeded) ? 0 : 1;
  if (command == "repeat") return check_repeats(seeds) ? 0 : 1;
  if (command == "plants") {
    const auto is_missed = [&](const Planting& planting) { return !catch_plant(planting, seeds); };
    return std::ranges::count_if(all_plants(), is_missed) == 0 ? 0 : 1;
  }
  fmt::print(stderr, "{}", kUsage);
  return 2;
}

}  // namespace
}  // namespace interlock::simulation

int main(int argc, char** argv) { return interlock::simulation::run_command({argv + 1, argv + argc}); }
