#pragma once

#include <optional>

#include "service/package/module.hpp"
#include "tree/shape.hpp"

// What a nano service's YANG declares: its plan outline and its behaviour tree.

namespace interlock::service {

inline constexpr std::string_view kSelf = "tailf-ncs:self";
inline constexpr std::string_view kInit = "tailf-ncs:init";
inline constexpr std::string_view kReady = "tailf-ncs:ready";

// A pre-condition: one monitor, or else all or any of its parts. With neither it holds.
struct Gate {
  std::optional<xpath::Expression> monitor;
  std::optional<xpath::Expression> trigger;
  bool on_delete = false;
  bool any = false;
  std::vector<Gate> parts;
};

// What happens on the way into a state, or out of it.
struct Passage {
  Gate gate;
  bool callback = false;
  bool force_commit = false;
  std::optional<xpath::Expression> action_node;
  std::string action;
  std::string result;  // XPath on the action's output.
  bool sync = false;
};

struct StateOutline {
  std::string name;
  Passage create;
  Passage remove;
};

// A node of a behaviour tree.
struct Branch {
  struct Variable {
    std::string name;
    xpath::Expression value;
    std::optional<xpath::Expression> when;
  };

  Gate gate;
  std::optional<xpath::Expression> foreach;
  std::optional<xpath::Expression> when;
  std::vector<Variable> variables;
  std::vector<Branch> children;

  // Of create-component.
  std::optional<xpath::Expression> name;
  std::string type;
  std::vector<Branch> deprecated;
};

struct Behaviour {
  std::map<std::string, std::vector<StateOutline>, std::less<>> component_types;  // Self is always there.
  Branch root;
  bool converge_later = false;
  std::optional<xpath::Expression> plan_location;  // A path whose last step names a child.
};

// Whether it has `uses ncs:nano-plan-data`.
bool holds_nano_plan(const tree::Shape& shape);

// By servicepoint. Throws an `input` error that names the file and line.
std::map<std::string, Behaviour> read_behaviours(std::span<const Module* const> modules,
                                                 const std::map<std::string, const tree::Shape*>& services);

}  // namespace interlock::service
