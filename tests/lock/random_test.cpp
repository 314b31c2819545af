// Random tasks, checked against a model that compares claims name by name.

#include <nlohmann/json.hpp>
#include <random>

#include "tests/lock/fixture.hpp"

namespace interlock::lock {
namespace {

constexpr std::array kNames = {"a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2", "c3"};
constexpr std::array kPatterns = {"a.", "b.", "c.", ".1", ".2", ".3", ".*", "a1", "b2|c3", "[ab][12]", "c1"};

class World {
 public:
  explicit World(unsigned seed)
      : random_(seed), table_(devices_, seed % 2 == 0 ? Policy::fifo : Policy::ldsf) {
    for (const char* name : kNames) {
      if (chance(70)) devices_.insert(name);
    }
    table_.devices_changed(now_);
  }

  void step() {
    now_ += Duration(random_() % 1000);
    if (table_.next_tick() && *table_.next_tick() <= now_) table_.tick(now_);
    collect();
    const auto id = static_cast<TaskId>(random_() % 12);
    const auto [entry, is_new] = tasks_.try_emplace(id);
    if (is_new) table_.enter(id, {std::to_string(id % 3), now_, chance(10)});
    if (!entry->second.wants.empty()) {
      if (chance(3)) finish(id);
    } else if (is_new || chance(55)) {
      ask(id, entry->second);
    } else if (chance(10)) {
      table_.hold(id, now_);
    } else {
      finish(id);
    }
    collect();
    check();
  }

  // With no help from timeouts, finishing whoever runs must end every wait.
  void drain() {
    while (!tasks_.empty()) {
      const auto running =
          std::ranges::find_if(tasks_, [](const auto& task) { return task.second.wants.empty(); });
      ASSERT_NE(running, tasks_.end()) << table_.report().dump(1);
      finish(running->first);
      collect();
      check();
    }
    EXPECT_EQ(table_.region_count(), 0);
  }

  int deadlocks = 0;

 private:
  struct Model {
    std::vector<Claim> holds;
    std::vector<Claim> wants;
  };

  bool chance(unsigned percent) { return random_() % 100 < percent; }

  void ask(TaskId id, Model& task) {
    do {
      const Mode mode = chance(50) ? Mode::shared : Mode::exclusive;
      task.wants.push_back({chance(30)
                                ? region::Region::from_names({kNames[random_() % kNames.size()]})
                                : region::Region::from_pattern(kPatterns[random_() % kPatterns.size()]),
                            mode});
    } while (chance(15));
    table_.request(id, task.wants, now_, chance(15) ? std::optional(now_ + 5s) : std::nullopt);
  }

  // A task adds or removes the devices that it has locked by name.
  void finish(TaskId id) {
    table_.withdraw(id, now_);
    const auto task = tasks_.extract(id);
    for (const Claim& claim : task.mapped().holds) {
      if (claim.mode == Mode::shared || !claim.region.is_list()) continue;
      const std::string& name = claim.region.names().front();
      chance(30) ? devices_.erase(name) : void(devices_.insert(name));
    }
    table_.devices_changed(now_);
    table_.leave(id, now_, true);
  }

  void collect() {
    for (const Verdict& verdict : table_.take_verdicts()) {
      if (!tasks_.contains(verdict.task)) continue;
      Model& task = tasks_[verdict.task];
      ASSERT_FALSE(task.wants.empty());
      if (verdict.kind == Verdict::Kind::granted)
        task.holds.insert(task.holds.end(), task.wants.begin(), task.wants.end());
      if (verdict.kind == Verdict::Kind::deadlocked) {
        EXPECT_FALSE(task.holds.empty());
        ++deadlocks;
      }
      task.wants.clear();
    }
  }

  bool conflict(const std::vector<Claim>& ours, const std::vector<Claim>& theirs) const {
    for (const Claim& a : ours) {
      for (const Claim& b : theirs) {
        const auto shared = [&](const char* name) {
          return a.region.contains(name) && b.region.contains(name) &&
                 (devices_.find(name) || a.region.is_list() || b.region.is_list());
        };
        if (std::max(a.mode, b.mode) == Mode::exclusive && std::ranges::any_of(kNames, shared)) return true;
      }
    }
    return false;
  }

  void check() const {
    for (const auto& [id, task] : tasks_) {
      std::vector<TaskId> in_the_way;
      for (const auto& [other_id, other] : tasks_) {
        if (other_id == id) continue;
        ASSERT_FALSE(conflict(task.holds, other.holds)) << id << " and " << other_id;
        if (conflict(task.wants, other.holds)) in_the_way.push_back(other_id);
      }
      if (!in_the_way.empty()) {
        ASSERT_EQ(table_.blockers(id), in_the_way);
      } else if (!task.wants.empty()) {
        const auto queued = [&, &task = task, id = id](const auto& other) {
          return other.first != id && conflict(task.wants, other.second.wants);
        };
        ASSERT_TRUE(std::ranges::any_of(tasks_, queued)) << id << " waits for nothing";
      }
    }
  }

  std::mt19937 random_;
  region::NameIndex devices_;
  Table table_;
  Time now_;
  std::map<TaskId, Model> tasks_;
};

TEST(RandomTasks, NeverConflictAndNeverHang) {
  int deadlocks = 0;
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    for (int step = 0; step < 150 && !HasFailure(); ++step) world.step();
    world.drain();
    deadlocks += world.deadlocks;
  }
  EXPECT_GT(deadlocks, 50);
}

}  // namespace
}  // namespace interlock::lock
