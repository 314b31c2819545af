// Tasks that run at once have the effect of running one at a time, in the order of their commits.

#include <gtest/gtest.h>

#include <random>

#include "tests/engine/world.hpp"

namespace interlock::testing {
namespace {

// What a task did: the values that it read, or the one that it wrote.
struct Access {
  std::string verb;
  engine::Selector region;
  Json read;
  std::string written;
};

struct Race {
  explicit Race(unsigned seed) : random(seed) {}

  Access random_access() {
    const std::array patterns = {"p1-.+", "p2-.+", ".+-a", ".+-b", ".+", "p1-a|p2-b", "p2-a"};
    Access access = {std::array{"get", "get", "set", "set", "add"}[random() % 5]};
    if (access.verb == "add") {
      access.region.names = {fmt::format("p{}-new{}", 1 + random() % 2, ++added)};
    } else {
      access.region.pattern = patterns[random() % patterns.size()];
    }
    return access;
  }

  Async<> pause() {
    Pending<> woken(world.loop);
    const Loop::Timer timer =
        world.loop.after(Duration(random() % 20), [wake = woken.deliverer()] { wake({}); });
    co_await woken;
  }

  Async<> attempt(TaskId task, std::vector<Access>& script) {
    std::size_t digest = task;
    for (Access& access : script) {
      co_await pause();
      access.written = std::to_string(digest);
      const std::string order = access.verb == "set" ? "set v=" + access.written : access.verb + " v";
      access.read = co_await world.start(task, order, access.region);
      digest = std::hash<std::string>()(access.written + access.read.dump()) % 1'000'000;
    }
    const std::string report = co_await world.engine().commit(task, engine::Detail::summary);
    EXPECT_EQ(Json::parse(report)["state"], "committed");
    commits.push_back(script);
  }

  Async<> run(std::vector<Access> script) {
    for (engine::Options options;; ++retries) {
      const TaskId task = co_await world.engine().begin(options, world.caller);
      try {
        co_await attempt(task, script);
        co_return;
      } catch (const Error& error) {
        EXPECT_EQ(error.kind(), Error::Kind::retry) << error.what();
        if (error.kind() != Error::Kind::retry) co_return;
      }
      options.retry_of = task;
    }
  }

  World world{{"p1-a", "p1-b", "p2-a", "p2-b"}};
  std::mt19937 random;
  std::vector<std::vector<Access>> commits;
  int added = 0;
  int retries = 0;
};

void replay_on_model(const Access& access, Json& model) {
  if (access.verb == "add") {
    model[access.region.names[0]] = nullptr;
    return;
  }
  const region::Region region = region::Region::from_pattern(*access.region.pattern);
  Json read = Json::object();
  for (const auto& item : model.items()) {
    if (!region.contains(item.key())) continue;
    read[item.key()] = item.value();
    if (access.verb == "set") item.value() = access.written;
  }
  if (access.verb == "get") {
    EXPECT_EQ(access.read, read);
  }
}

TEST(Serializability, RandomTasksEqualTheirCommitOrder) {
  int retries = 0;
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Race race(seed);
    race.world.engine().set_policy(seed % 2 == 0 ? lock::Policy::fifo : lock::Policy::ldsf);
    constexpr std::size_t kTasks = 8;
    for (std::size_t i = 0; i < kTasks; ++i) {
      std::vector<Access> script(1 + race.random() % 4);
      std::ranges::generate(script, [&] { return race.random_access(); });
      race.world.engine().spawn(race.run(script));
    }
    race.world.loop.run_for(std::chrono::minutes(1));
    ASSERT_EQ(race.commits.size(), kTasks);

    Json model = {{"p1-a", nullptr}, {"p1-b", nullptr}, {"p2-a", nullptr}, {"p2-b", nullptr}};
    for (const auto& script : race.commits) {
      for (const Access& access : script) replay_on_model(access, model);
    }
    EXPECT_EQ(
        race.world.wait(race.world.start(race.world.begin(), "get v", {.pattern = ".+", .snapshot = true})),
        model);
    retries += race.retries;
  }
  EXPECT_GT(retries, 100);
}

}  // namespace
}  // namespace interlock::testing
