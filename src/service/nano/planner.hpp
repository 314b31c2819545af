#pragma once

#include "base/json.hpp"
#include "service/instance.hpp"
#include "service/nano/outline.hpp"
#include "tree/evaluate.hpp"

namespace interlock::service {

// A component that the behaviour tree asks for.
struct Wanted {
  std::string type;
  std::string name;
  Texts variables;
  std::vector<Wanted> deprecated;
};

struct Move {
  // clang-format off
  enum class Kind {
    none, awaits_condition, awaits_action, awaits_others,
    turn_back, turn_forward, enter, leave, drop,
    unready,  // Self is no longer ready, because another component is not.
  };
  // clang-format on

  Kind kind = Kind::none;
  std::size_t state = 0;  // With turn_back: the goal, or past the last state for none.

  bool moves() const { return kind >= Kind::turn_back; }
};

// Decides what a nano service does next, from one view of the data. It changes nothing.
class Planner {
 public:
  Planner(const Behaviour& behaviour, const Instance& instance, tree::Cursor service);

  // Self comes first, whether the tree names it or not. A zombie wants nothing.
  std::vector<Wanted> synthesize() const;

  Move next(const Component& component, bool wanted) const;
  bool can_move() const;

  // For each component that waits: on what, and the values that its condition sees.
  Json explain() const;

 private:
  tree::Variables variables_of(const Texts& own) const;
  bool holds(const Gate& gate, const tree::Variables& variables) const;
  void grow(const Branch& branch, const tree::Cursor& context, const Texts& variables,
            std::vector<Wanted>& wanted) const;
  Move backwards(const Component& component, bool wanted) const;
  Move forwards(const Component& component) const;
  bool others_ready() const;
  bool is_carried_over() const;
  void describe(const Gate& gate, const tree::Variables& variables, Json& conditions) const;

  const Behaviour& behaviour_;
  const Instance& instance_;
  tree::Cursor service_;
  tree::Nodes plan_;
};

using ComponentName = std::pair<std::string, std::string>;  // With its type first.

// Where each is among components, or wanted ones.
template <typename Named>
std::map<ComponentName, std::size_t> index_of(const std::vector<Named>& components) {
  std::map<ComponentName, std::size_t> index;
  for (std::size_t i = 0; i < components.size(); ++i)
    index.emplace(ComponentName(components[i].type, components[i].name), i);
  return index;
}

// A state's outline, which is bare if the package no longer has the state.
const StateOutline& outline_of(const Behaviour& behaviour, const Component& component, std::size_t state);

// `outcome` is init, reached or failed. Returns whether a state waits for the action.
bool set_action_status(Instance& instance, const std::string& id, std::string_view outcome);

}  // namespace interlock::service
