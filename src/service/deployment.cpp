#include "service/deployment.hpp"

#include "base/error.hpp"
#include "service/callback.hpp"
#include "service/lookup.hpp"
#include "service/nano/plan_data.hpp"
#include "service/nano/plan_run.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {

using tree::Node;

namespace {

bool has_unfinished_plan(const Node* service) {
  const tree::Shape* shape = service == nullptr ? nullptr : service->shape->find("plan");
  if (shape == nullptr || shape->config || shape->find("component") == nullptr ||
      service->child("plan") == nullptr)
    return false;
  const auto is_unfinished = [](const Node* component) {
    const tree::Shape* states = component->shape->find("state");
    if (states == nullptr) return false;
    const Node* ready = component->children.find({states->slot, kReady});
    return ready == nullptr || ready->text("status") != "reached";
  };
  return std::ranges::any_of(service->child("plan")->entries((*shape)["component"]), is_unfinished);
}

}  // namespace

Deployment::Deployment(Work& work, std::string path, tree::Route route, Order order, const Node& before)
    : work_(work),
      path_(std::move(path)),
      route_(std::move(route)),
      order_(std::move(order)),
      servicepoint_(route_.back().shape->servicepoint),
      behaviour_(work.state.catalog->behaviour(servicepoint_)),
      instance_(Instance::from_text(work.state.instances.get(path_))),
      output_(Edit::from_text(instance_.output, work.state.layers.data)),
      held_(Pools::held_in(output_)) {
  Layers& layers = work.state.layers;
  const Node* present = find(layers.data, route_);
  const bool zombie = !instance_.zombie.empty();
  if (zombie && present != nullptr) {
    fail(Error::Kind::refused,
         "{} is a zombie that is still being removed: see `service why`, or use `service resurrect` or "
         "`service force-back-track`",
         path_);
  }
  if (order_.resurrect && !zombie) reject("{} is not a zombie", path_);
  if (order_.force_back_track && !is_nano()) reject("{} is not a nano service", path_);
  const Node last = zombie ? data_with(work.state, route_, instance_) : before;
  const Node* input = present != nullptr ? present : find(last, route_);
  input_ = input != nullptr ? *input : route_.back();
  deleted_ = present == nullptr && !order_.resurrect;
  operation_ = deleted_ ? "delete" : work.state.instances.get(path_).empty() ? "create" : "update";
  if (!order_.resurrect) return;
  instance_.zombie.clear();
  open(layers.data, route_) = input_;
  layers.derive_base(route_, {.shape = layers.data.shape});
}

Node Deployment::with_input(Node data) const {
  if (find(data, route_) == nullptr || deleted_) open(data, route_) = input_;
  return data;
}

Edit Deployment::run(const Callback& callback, const std::string& name, const Node& data, Texts variables,
                     const Node* allocated) {
  Edit edit(*data.shape);
  const tree::Allocate allocate = [&](xpath::Function function, const std::vector<std::string>& arguments) {
    return work_.pools.allocate(function, arguments, tree::Cursor(*allocated, &work_.reads), path_, held_,
                                edit);
  };
  variables["OPERATION"] = operation_;
  try {
    const Call call = {work_,
                       tree::Cursor(with_input(data), &work_.reads).at(route_),
                       variables,
                       instance_.opaque,
                       allocated != nullptr ? &allocate : nullptr,
                       edit,
                       previous_.writes};
    run_callback(callback, name, call);
    work_.check_references(edit);
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", path_, error.what());
  }
  work_.conceal(edit);
  return edit;
}

void Deployment::modify(std::string_view kind) {
  const std::string name = callback_name(kind, servicepoint_);
  const Callback* callback = work_.state.catalog->callback(name);
  if (callback == nullptr) return;
  Edit edit = run(*callback, name, work_.state.layers.data, {}, nullptr);
  work_.change(edit, fmt::format("the {} of {}", kind, path_));
}

void Deployment::release(Node& memory) {
  work_.state.layers.release(output_, memory);
  // So that a conflict does not name it for what it no longer claims.
  if (!instance_.output.empty()) work_.state.instances.set(path_, Instance().to_text());
}

void Deployment::move_plan() {
  Layers& layers = work_.state.layers;
  const auto& location = behaviour_->plan_location;
  const std::string path =
      location ? locate_plan(*location, tree::Cursor(with_input(layers.data), &work_.reads).at(route_)) : "";
  if (path == instance_.plan_at) return;
  if (!instance_.plan_at.empty()) publish_elsewhere({.plan_at = instance_.plan_at}, layers);
  instance_.plan_at = path == path_ ? "" : path;
  const Node* holder =
      instance_.plan_at.empty() ? nullptr : find(layers.data, parse_route(layers.data, path));
  if (holder != nullptr && holder->child("plan") != nullptr)
    fail(Error::Kind::refused, "{}: another service keeps its plan at {}", path_, path);
}

void Deployment::publish(Node& memory) {
  Layers& layers = work_.state.layers;
  if (!instance_.plan_at.empty()) return publish_elsewhere(instance_, layers);
  publish_plan(instance_, input_);
  if (!deleted_)
    publish_plan(instance_, open(find(layers.data, route_) != nullptr ? layers.data : memory, route_));
}

void Deployment::deploy(Node& memory) {
  Layers& layers = work_.state.layers;
  instance_.deployed = !order_.undeploy && (instance_.deployed || order_.deploy);
  instance_.error.clear();
  output_ = Edit(*memory.shape);
  if (is_nano()) {
    if (!deleted_) move_plan();
    output_ = PlanRun(*this, memory).run();
    publish(memory);
  } else if (!deleted_ && instance_.deployed) {
    const std::string name = callback_name("create", servicepoint_);
    const Callback* callback = work_.state.catalog->callback(name);
    if (callback == nullptr)
      reject(
          "{}: no template or callback is registered for the servicepoint {}, and neither Java nor NSO's "
          "Python is run",
          path_, servicepoint_);
    output_ = run(*callback, name, layers.data, {}, &memory);
  }
  if (const Node* own = find(output_.writes, route_); own != nullptr && !leads_only_to_state(*own)) {
    reject("{}: a service's create logic must not write its own input", path_);
  }
  try {
    layers.claim(output_, memory, &previous_);
  } catch (const Clash& clash) {
    work_.refuse(clash, path_);
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", path_, error.what());
  }
  if (order_.reconcile) layers.reconcile(output_, order_.discard);
  instance_.unfinished = !is_nano() && has_unfinished_plan(find(output_.writes, route_));
  instance_.output = output_.to_text();
  work_.state.instances.set(path_, instance_.to_text());
}

void Deployment::store() {
  if (deleted_ && instance_.components.empty()) return work_.state.instances.set(path_, "");
  if (deleted_) instance_.zombie = to_json(input_);
  if (deleted_ || !instance_.opaque.empty() ||
      work_.state.catalog->callback(callback_name("post-modification", servicepoint_)) != nullptr) {
    work_.state.instances.set(path_, instance_.to_text());
  }
}

std::vector<tree::Route> Deployment::to_deploy_too() const {
  std::vector<tree::Route> routes;
  if (!order_.deep) return routes;
  find_instances(nullptr, &output_.writes, [&](const tree::Route& route) {
    if (!leads_only_to_state(*find(output_.writes, route))) routes.push_back(route);
  });
  return routes;
}

}  // namespace interlock::service
