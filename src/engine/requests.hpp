#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "device/job.hpp"
#include "lock/claim.hpp"
#include "network/draft.hpp"
#include "network/filter.hpp"

// What callers ask of the engine.

namespace interlock::engine {

using lock::Mode;
using lock::TaskId;
using Names = std::vector<std::string>;

// Which devices a user means.
struct Selector {
  std::optional<std::string> pattern;  // Or else `names`.
  Names names;
  network::Filter filter;
  bool snapshot = false;  // Read the last committed state, with no lock.
  bool create = false;    // The devices need not exist yet.
};

// What a caller may not do. Each check refuses by throwing an Error.
class Permit {
 public:
  virtual ~Permit() = default;

  // For each region that its task opens or locks.
  virtual void check_region(const region::Region& region) const = 0;

  // For each change of the edit `op`, with Change::before filled in.
  virtual void check_edit(std::string_view op, const network::Change& change) const = 0;
};

// Who asks, and with what.
struct Caller {
  std::string user;
  std::shared_ptr<const device::Access> access;
  std::shared_ptr<const device::Library> library;
  std::shared_ptr<const Permit> permit;  // Null permits all.
  std::string confined_to;               // The permit's region, if it has one, for the audit trail.
};

struct Options {
  std::string name = "task";
  Names arguments;  // For the audit trail only.
  bool dry_run = false;
  bool urgent = false;
  bool roll_back_on_failure = false;
  bool assume_ended = false;   // A person says that operations in doubt on its devices have ended.
  bool internal = false;       // The server's own, which guards let through.
  std::string override_rules;  // If not empty, why the task may break the global rules.
  std::size_t failure_budget = 0;
  Duration lock_timeout = std::chrono::minutes(15);
  std::optional<Duration> lease;  // The task fails once no request has been in progress for this long.
  std::optional<TaskId> takes_over;
  std::optional<TaskId> retry_of;  // Keeps that task's age, and asks for all its locks at once.
  std::optional<Json> expect;      // The effects of a dry run; anything else is refused.

  // A rollout: the task is confined to the next `each` devices of `over`, or else of its first region.
  std::size_t each = 0;
  std::optional<Selector> over;
  std::optional<TaskId> follows;  // The rollout's previous task.
};

struct Invocation {
  std::string function;
  Json arguments = Json::object();
  std::optional<bool> atomic;
  std::optional<Duration> timeout;
};

// How to roll back or release a held task.
struct Remedy {
  std::optional<Selector> devices;  // By default, all.
  bool assume_ended = false;
  bool skip_irreversible = false;
  std::string override_rules;
};

// Extensions of the engine. All are called on its thread.
struct Written {
  network::Change::Subject subject;
  std::string key;
};

// Told what a commit or a release has just made visible. It must not throw.
using Observer = std::function<void(TaskId, std::span<const Written>)>;

// Told when a task begins, waits, goes on, is held, or ends, with the name of its state. It must not throw.
using Listener = std::function<void(TaskId, std::string_view state)>;

// Sees each edit of a task that is not internal, once it is in `view`, and refuses it by throwing an Error.
using Guard = std::function<void(const network::Draft& view, const network::Change&)>;

// How much to say of a task.
enum class Detail {
  summary,
  outcomes,  // Also each device's outcome, and a dry run's effects.
  steps,     // Also the whole audit trail.
};

}  // namespace interlock::engine
