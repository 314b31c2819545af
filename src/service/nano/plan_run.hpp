#pragma once

#include "service/deployment.hpp"
#include "service/nano/planner.hpp"

namespace interlock::service {

// Moves a nano service's components as far as they can go in one transaction.
class PlanRun {
 public:
  // `memory` is the data before the instance was released.
  PlanRun(Deployment& deployment, const tree::Node& memory);

  // Returns the output of all the states that are then reached. Where they differ, the later state wins.
  Edit run();

 private:
  Planner planner();
  void prepare();
  void force_back_track();
  void drop_deprecated(const std::vector<Wanted>& wanted);
  bool admit(const std::vector<Wanted>& wanted);
  bool advance(std::size_t index, bool wanted);
  void enter(Component& component, std::size_t state);
  void leave(Component& component, std::size_t state);
  void render(Component& component, std::size_t state);
  void queue_action(const Component& component, PlanState& state, const Passage& passage);
  void forget_action(PlanState& state);
  const Callback* callback(std::string_view kind, const Component& component, const PlanState& state,
                           std::string& name) const;

  Deployment& deployment_;
  Work& work_;
  Instance& instance_;
  const Behaviour& behaviour_;
  const tree::Node& memory_;
  tree::Node seen_;     // What conditions see: the data with all of the instance's old and new output.
  tree::Node blank_;    // What callbacks see: the data with only what this run has written of it.
  tree::Route holder_;  // Of the plan.
  std::set<ComponentName> rendered_;
  std::set<ComponentName> paused_;
};

}  // namespace interlock::service
