#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace interlock::service {

using Texts = std::map<std::string, std::string>;

struct PlanState {
  std::string name;
  bool reached = false;
  std::string when;
  std::string output;         // The text of the Edit that its callback made.
  std::string action;         // The id of its post-action, while that is queued.
  std::string action_status;  // Empty, create-init, create-reached, delete-init, delete-reached or failed.
};

struct Component {
  std::string type;
  std::string name;
  Texts variables;
  bool back_track = false;
  std::string goal;  // While it backtracks: the state whose pre-condition no longer holds, if that is why.
  std::vector<PlanState> states;

  std::size_t reached() const;  // How many states, which are the first ones.
};

// How an instance stands. Those that most need a person come first.
enum class Status : char { failed, zombie, back_tracking, waiting, un_deployed, ready };
inline constexpr std::array kStatusNames = {"failed",  "zombie",      "back-tracking",
                                            "waiting", "un-deployed", "ready"};

// What is kept of a service instance beside its input.
struct Instance {
  static Instance from_text(std::string_view text);
  std::string to_text() const;

  // Whether it has nothing but an output, and so no plan.
  static bool is_plain(std::string_view text) { return text.substr(3).starts_with("null"); }

  // These need no parsing.
  static Status status_in(std::string_view text) { return static_cast<Status>(text[1] - '0'); }
  static std::string_view output_in(std::string_view text);

  // not-reached, reached or failed.
  std::string_view status(const Component& component, const PlanState& state) const;
  Status status() const;
  bool failed() const;

  std::string output;  // The text of the Edit that it has claimed.
  bool deployed = true;
  bool unfinished = false;  // It is a classic service, and the plan that it writes itself is not ready.
  Texts opaque;
  std::vector<Component> components;
  std::string zombie;   // Once it is deleted but its plan is not done: its last data, as a JSON object.
  std::string error;    // Why its last stage failed.
  std::string plan_at;  // The path of the node that holds its plan, unless that is its own.
};

inline constexpr std::string_view kTaskWrite = "write data";

// A post-action, a kicker's action, or as kTaskWrite an Edit that a task has made.
struct QueuedAction {
  static QueuedAction from_text(std::string_view text);
  std::string to_text() const;

  std::string action;
  std::string node;        // The path of what it acts on.
  std::string service;     // The instance whose post-action it is, or else
  std::string kicker;      // the kicker.
  std::string input;       // JSON.
  std::string result;      // XPath that its output must make true.
  std::string error;       // Set once it has failed, until it is retried.
  std::string serializer;  // Those that share one run in order, as do those of one instance or node.
  int attempts = 0;
};

// It sorts after those that were made before.
std::string new_action_id(Time now);

}  // namespace interlock::service
