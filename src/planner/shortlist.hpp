#pragma once

#include <map>
#include <vector>

#include "planner/model_world.hpp"

namespace interlock::planner {

// A few likely arguments, for a task that has too many to consider them all: the objects that are tied to
// another by the state or the goal, and some of each kind of the rest, where objects that look the same are
// of one kind.
class Shortlist {
 public:
  // `width` objects of each kind are offered, and different ones for each key.
  Shortlist(const sfp::Model& model, const ModelWorld& world, std::size_t width);

  // The arguments of a class to try with `key`, in order.
  std::vector<Object> choose(Object key, Name type);

 private:
  const std::vector<std::vector<Object>>& kinds(Name type);
  void tie_goal(const sfp::Statement& statement);

  const sfp::Model& model_;
  const ModelWorld& world_;
  std::size_t width_;
  std::vector<std::vector<Object>> ties_;
  std::vector<std::size_t> referrers_;  // By object: how many changeable references lead to it.
  std::vector<std::size_t> goals_;      // By object: a digest of what the goal says of it.
  std::map<Name, std::vector<std::vector<Object>>> kinds_;
};

}  // namespace interlock::planner
