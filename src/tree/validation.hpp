#pragma once

#include <unordered_map>

#include "tree/rules.hpp"

namespace interlock::tree {

// Checks configuration against its model's mandatory, min-elements, max-elements, unique, must, when and
// leafref statements. Types were checked as the values were made. Only what a change can have broken is
// looked at, so `before` is taken to be valid. Once it is built, any thread may use it.
class Validator {
 public:
  // Learns which rules at or under `root` depend on which names. The shapes must outlive it.
  void learn(const Shape& root);

  // Throws the first Violation. `after` is a root.
  void check(const Node& before, const Cursor& after) const;

  // The nodes that the change left alone but whose `when` it made false. YANG has them removed.
  std::vector<Route> stale(const Node& before, const Cursor& after) const;

 private:
  class Run;

  // A rule that looks beyond its own node.
  struct Dependent {
    const Shape* shape;
    const Shape* scope;   // It sees nothing outside its ancestor of this shape.
    const Shape* target;  // Of a plain leafref, which only the loss of such a node can break.
  };

  void learn(const Shape& shape, const xpath::Expression& expression, int extra_climb,
             const Shape* target = nullptr);

  std::unordered_map<std::string, std::vector<Dependent>> dependents_;  // By a name that they read, or "*".
  bool has_whens_ = false;
  Summaries<Tally> tallies_;
};

}  // namespace interlock::tree
