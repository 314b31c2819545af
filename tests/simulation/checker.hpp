#pragma once

#include <set>

#include "device/job.hpp"
#include "tests/simulation/chronicle.hpp"
#include "tests/simulation/facts.hpp"

namespace interlock::simulation {

// The promises of docs/architecture.md, as breaches name them.
inline constexpr std::string_view kIsolation = "isolation";
inline constexpr std::string_view kIntentFirst = "intent first";
inline constexpr std::string_view kContainment = "containment";
inline constexpr std::string_view kRollback = "rollback";
inline constexpr std::string_view kRulesHold = "rules";
inline constexpr std::string_view kNoPretending = "no pretending";

// And what follows from them.
inline constexpr std::string_view kDurability = "durability";
inline constexpr std::string_view kTruth = "the store tells the truth";
inline constexpr std::string_view kInDoubt = "in doubt";
inline constexpr std::string_view kBlastRadius = "blast radius";
inline constexpr std::string_view kProgress = "nobody is stuck";

// What reading `firmware` gives where there is no such device.
inline constexpr std::string_view kAbsent = "absent";

inline std::string firmware_of(const network::Record* record) {
  return std::string(record == nullptr ? kAbsent : record->attributes.find("firmware").value_or("null"));
}

// Judges a history from outside the engine: by what clients ask and are told, by the calls that reach
// devices, and by the text that reaches the disk. It uses none of the engine's code, and records breaches in
// the chronicle.
class Checker {
 public:
  Checker(Chronicle& chronicle, const Contents& contents, const Units& units, Rules rules)
      : chronicle_(chronicle), contents_(contents), units_(units), rules_(rules) {}

  // What a client asked for. A task that no client announces is a service's stage.
  struct Terms {
    bool dry_run = false;
    bool may_undo = true;  // It was told to roll back, or to push atomically.
    bool has_budget = false;
    TaskId takes_over = 0;
  };

  // From clients: checker_clients.cpp. Values are those of `firmware`, and each write has its own.
  void began(TaskId task, const Terms& terms) { accounts_[task].terms = terms; }
  void allow_undoing(TaskId task) { accounts_[task].terms.may_undo = true; }
  void allow_breaking_rules() { rules_ = {}; }
  void read(TaskId task, const std::string& name, const std::string& value);
  void read_unlocked(const std::string& name, const std::string& value);
  void wrote(TaskId task, const std::string& name, const std::string& value);
  void told(const Json& report);
  void told_after_crash(const Json& audit_trail);

  // From the devices: checker_devices.cpp.
  void called(const device::Job& job, std::size_t cap);
  void answered(const device::Call& call, const device::Reply& reply);
  void devices_changed();

  // From the disk: checker_disk.cpp. A batch is offered, then perhaps lands, then is perhaps acknowledged.
  void offered(const store::Batch& batch);
  void landing(const store::Batch& batch);
  void landed(const store::Batch& batch);
  void acknowledged() { superseded_.clear(); }
  void crashed();

  // Whether a person has kept part of a stage, so that devices need not be as the services would have them.
  bool stage_was_released() const { return stage_was_released_; }

  // Whether an undoing is running on some device.
  bool is_undoing() const;

 private:
  // What a task has done with one name.
  struct Use {
    bool writes = false;
    Names values;  // That it gave, in order.
  };
  using Uses = std::map<std::string, Use>;

  // A step, as the disk has it and as devices saw it.
  struct Step {
    Names devices;
    std::map<std::string, std::string> intents;  // By device: what was saved.
    bool decided = false;
    std::map<std::string, device::Outcome> answers;
    bool went_wrong = false;
  };

  struct Account {
    Terms terms;
    std::string state;  // On the disk.
    std::string library;
    Uses uses;
    Uses durable_uses;  // As of its last journal row, if it has an intent there.
    bool has_intent = false;
    bool touched = false;
    std::vector<Step> steps;
    std::set<std::string> failed_on;
    std::map<std::pair<std::string, std::string>, Unit::State> found;  // By name and unit.
  };

  // Devices that a batch takes out of a task.
  struct Leaving {
    std::string how;
    Names names;
  };

  void use(TaskId task, const std::string& name, bool writes);
  bool borrows(TaskId borrower, TaskId lender);
  std::string committed(std::string_view name) const;
  Names visible_to(TaskId task, const std::string& name, bool own_may_be_undone);

  void check_write(const device::Job& job, const device::Call& call);
  bool serves(const std::string& spine) const;

  void take_row(const store::JournalRow& row, std::map<TaskId, Leaving>& leavings);
  void take_summary(const store::TaskRow& row, const std::map<TaskId, Leaving>& leavings,
                    const store::Batch& batch);
  void check_records(const store::Batch& batch, const std::string& how);
  void leave(TaskId task, const Leaving& leaving, const store::Batch& batch);
  void check_plan(TaskId task, const Json& summary);
  void check_truth(const std::string& name, const network::Record& record);

  Chronicle& chronicle_;
  const Contents& contents_;
  const Units& units_;
  Rules rules_;
  std::map<TaskId, Account> accounts_;
  std::map<std::string, std::string> superseded_;  // Values that a commit replaced, until it is acknowledged.
  bool stage_was_released_ = false;
  std::set<std::string> undoings_;  // Operations.
};

}  // namespace interlock::simulation
