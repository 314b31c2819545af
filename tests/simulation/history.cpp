// A history is a storm, in which actors arrive and everything may fail, and then a calm, in which a person
// clears up and nothing may be left.

#include "tests/simulation/history.hpp"

#include "rules/rulebook.hpp"
#include "service/host/host.hpp"
#include "sfp/parser.hpp"
#include "tests/simulation/actors.hpp"
#include "tests/simulation/plants.hpp"

namespace interlock::simulation {
namespace {

using namespace std::chrono_literals;

constexpr int kMostPieces = 100'000;  // Of work on the loop. A history needs a few hundred.

class PlantableRulebook final : public rules::Rulebook {
 public:
  using rules::Rulebook::Rulebook;

  std::optional<std::string> judge(const network::Draft& before, const network::Draft& after,
                                   std::span<const network::Doubt> doubts) override {
    if (planted == Plant::rules_pass_everything) return std::nullopt;
    return rules::Rulebook::judge(before, after,
                                  planted == Plant::rules_ignore_other_tasks ? doubts.first(0) : doubts);
  }
};

// An Error is an actor's own affair, unless it `must_succeed`.
Async<> act(Chronicle& chronicle, Async<> actor, bool must_succeed) {
  try {
    co_await actor;
  } catch (const Error& error) {
    chronicle.note("an actor gives up: {}", error.what());
    chronicle.require(!must_succeed, kProgress, "{}", error.what());
  } catch (const std::exception& error) {
    chronicle.require(false, kProgress, "the engine threw {}", error.what());
  }
}

bool is_held(const store::TaskRow& row) { return row.summary.find(R"("state":"held")") != std::string::npos; }

class History {
 public:
  History(std::uint64_t seed, Counts& counts, bool traced) : world_(seed, counts, traced) {}

  Verdict run() {
    try {
      storm();
      if (!chronicle_.breach) calm();
    } catch (const std::exception& error) {
      chronicle_.require(false, kProgress, "the server failed: {}", error.what());
    }
    return {chronicle_.breach, std::move(chronicle_.trace)};
  }

 private:
  void spawn(Async<> actor) { engine_->spawn(act(chronicle_, std::move(actor), false)); }

  void start() {
    world_.caller.library = library_edition(dice_.one_in(2));
    const auto page = [this](TaskId task, const std::string&, const device::Access&) {
      spawn(attend(world_, task));
    };
    const std::vector<store::TaskRow> open = world_.disk.open_tasks();
    world_.engine = &engine_.emplace(world_.loop, world_.disk, world_.fleet, world_.caller.access, page);
    engine_->set_policy(policy_);
    if (const std::string text = text_of(world_.rules); !text.empty()) {
      auto program = std::make_unique<sfp::Program>();
      sfp::parse_text(*program, "rules.sfp", text);
      engine_->set_rules(std::make_shared<PlantableRulebook>(std::move(program), engine_->inventory()));
    }
    if (has_services_) {
      host_.emplace(
          service::Host::Server{world_.loop, *engine_, [this] { return world_.caller; },
                                [](const network::Attributes&, const device::Access&) { return true; },
                                [this](std::string_view line) { chronicle_.note("services: {}", line); }});
    }
    orphans_.clear();
    for (const store::TaskRow& row : open) {
      world_.checker.told_after_crash(Json::parse(engine_->report(row.id, engine::Detail::steps)));
      if (is_held(row)) {
        spawn(attend(world_, row.id));
      } else {
        orphans_.push_back(row.id);
      }
    }
  }

  void crash() {
    chronicle_.count("crashes");
    chronicle_.note("the server crashes");
    const auto is_unrecovered = [this](TaskId task) {
      const store::TaskRow& row = world_.contents.tasks.at(task);
      return row.open && !is_held(row);
    };
    if (std::ranges::any_of(orphans_, is_unrecovered)) chronicle_.count("crashes: during recovery");
    if (world_.checker.is_undoing()) chronicle_.count("crashes: during a rollback");
    world_.disk.crash();
    engine_.reset();
    host_.reset();
    world_.checker.crashed();
    world_.loop.run_for(dice_.up_to(dice_.one_in(2) ? 5ms : 500ms));
    chronicle_.note("a server starts");
    start();
    if (dice_.one_in(3)) fuse_ = 1 + dice_.below(8);  // Recovery is short, and deserves its share of crashes.
  }

  void run_for(Duration duration) {
    const Time limit = world_.loop.now() + duration;
    const Loop::Timer alarm = world_.loop.after(duration, [] {});
    while (!chronicle_.breach && world_.loop.run_one(limit)) {
      chronicle_.require(++pieces_ < kMostPieces, kProgress, "the server is busy without end");
      if (world_.weather.crash != 0 && (--fuse_ == 0 || dice_.one_in(world_.weather.crash))) crash();
    }
  }

  void storm() {
    static const auto kAccess = std::make_shared<device::Access>();
    world_.caller = {"operator", kAccess};
    populate(world_);
    if (has_services_) install_services(world_);
    world_.weather = {dice_.pick({0U, 5U, 10U, 30U}), dice_.pick({0U, 0U, 12U, 50U}),
                      dice_.pick({0U, 100U, 300U, 300U})};
    start();
    const Duration gap = dice_.pick<Duration>({20ms, 100ms, 600ms, 3s});
    for (std::size_t arrivals = 4 + dice_.below(9); arrivals > 0 && !chronicle_.breach; --arrivals) {
      if (has_services_ && dice_.one_in(2)) {
        spawn(change_service(world_, *host_));
      } else if (dice_.one_in(8)) {
        spawn(meddle(world_));
      } else {
        spawn(dice_.one_in(30) ? run_plan(world_) : run_script(world_, std::nullopt));
      }
      run_for(dice_.up_to(gap));
    }
    run_for(10s);
  }

  void calm() {
    world_.weather = {};
    // Those who were waiting for a held task may go on and be held in their turn.
    for (int round = 0; round < 5 && !chronicle_.breach; ++round) {
      run_for(2h);
      if (!chronicle_.breach) engine_->spawn(act(chronicle_, clear_up(world_), true));
    }
    if (chronicle_.breach) return;
    chronicle_.require(engine_->idle() && world_.disk.open_tasks().empty(), kProgress,
                       "a task has not ended");
    chronicle_.require(engine_->report_locks().at("holders").empty(), kProgress, "a lock is still held");
    world_.disk.read_records(
        [this](network::Subject subject, std::string_view key, const network::Record& record) {
          const network::Record* const known = engine_->inventory().find(subject, key);
          chronicle_.require(known != nullptr && *known == record, kDurability,
                             "the server and the disk differ on {}", key);
        });
    const network::Inventory& inventory = engine_->inventory();
    const Contents& stored = world_.contents;
    chronicle_.require(inventory.names().size() == stored.devices().size() &&
                           inventory.link_count() == stored.links().size() &&
                           inventory.resources().size() == stored.resources().size(),
                       kDurability, "the server and the disk differ on how many records there are");
    if (has_services_) check_services(world_);
  }

  World world_;
  Dice& dice_ = world_.dice;
  Chronicle& chronicle_ = world_.chronicle;
  bool has_services_ = dice_.one_in(16);  // Compiling their YANG at each start is dear.
  lock::Policy policy_ = dice_.pick({lock::Policy::fifo, lock::Policy::ldsf});
  std::optional<service::Host> host_;
  std::optional<engine::Engine> engine_;
  std::vector<TaskId> orphans_;  // Those that were running when the last server crashed.
  int pieces_ = 0;
  std::int64_t fuse_ = 0;  // Pieces of work until the next crash, if positive.
};

}  // namespace

Verdict run_history(std::uint64_t seed, Counts& counts, bool traced) {
  ++counts["histories"];
  return History(seed, counts, traced).run();
}

}  // namespace interlock::simulation
