#pragma once

#include <vector>

#include "planner/candidates.hpp"
#include "sfp/grounder.hpp"

namespace interlock::planner {

// A model as a problem, with what each part of the problem stands for.
struct Task {
  // No formula says just when a step makes a broken rule on the topology worse. The problem can forbid every
  // such step and some others, or else allow every other step and some of those.
  enum class Caution { strict, lenient };

  // `width` is as for find_candidates().
  Task(const sfp::Model& model, std::size_t width, Deadline& deadline, Caution caution = Caution::strict);
  Task(const Task&) = delete;

  // Where a requirement comes from.
  struct Source {
    const sfp::Constraint* constraint;
    const sfp::Statement* statement;
    Object subject;  // Of the innermost `forall`, if there is one.
  };

  // The value that a fact gives its variable.
  Value value(Fact fact) const;

  const sfp::Model& model;
  ModelWorld world;
  Candidates candidates;
  Problem problem;
  std::vector<std::pair<Object, Name>> attributes;  // By variable.
  std::vector<std::uint32_t> uses;                  // By move: its candidate.
  std::vector<Source> sources;                      // By requirement.
  std::vector<sfp::Clause> broken_topologies;
};

}  // namespace interlock::planner
