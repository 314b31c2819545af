#pragma once

#include "service/work.hpp"

namespace interlock::service {

// One run of one instance's logic, in the steps that a round takes for all its instances together.
class Deployment {
 public:
  // `before` is the data as the last round saw it.
  Deployment(Work& work, std::string path, tree::Route route, Order order, const tree::Node& before);

  // Runs the pre-modification or post-modification callback, if there is one.
  void modify(std::string_view kind);
  void release(tree::Node& memory);
  void deploy(tree::Node& memory);
  void store();

  const std::string& path() const { return path_; }
  bool is_nano() const { return behaviour_ != nullptr; }
  std::vector<tree::Route> to_deploy_too() const;

 private:
  friend class PlanRun;

  // The data with this instance's input in it, even if that was deleted or has been released by its own
  // owner.
  tree::Node with_input(tree::Node data) const;

  // Follows ncs:plan-location, and writes the plan where that says.
  void move_plan();
  void publish(tree::Node& memory);

  // Runs a callback on `data`. Given the data that has all allocations, it may allocate.
  Edit run(const Callback& callback, const std::string& name, const tree::Node& data, Texts variables,
           const tree::Node* allocated);

  Work& work_;
  std::string path_;
  tree::Route route_;
  Order order_;
  const std::string& servicepoint_;
  const Behaviour* behaviour_;
  Instance instance_;
  tree::Node input_;
  std::string_view operation_;  // create, update or delete.
  bool deleted_;
  Edit output_;
  Edit previous_ = output_;
  Texts held_;
};

}  // namespace interlock::service
