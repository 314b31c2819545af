#include "service/kickers.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "service/state.hpp"
#include "tree/document.hpp"
#include "tree/evaluate.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Cursor;
using tree::Node;

std::vector<const Node*> kickers_in(const Node& data, std::string_view kind) {
  const Node* kickers = data.child("tailf-kicker:kickers");
  return kickers == nullptr ? std::vector<const Node*>() : kickers->entries((*kickers->shape)[kind]);
}

class Kicker {
 public:
  explicit Kicker(const Node& entry) : entry_(entry) {}

  xpath::Expression expression(std::string_view leaf) const {
    return {entry_.text(leaf), fmt::format("the {} of the kicker {}", leaf, entry_.value)};
  }

  tree::Variables variables(const Cursor& node, tree::Variables known = {}) const {
    for (const Node* variable : entry_.entries((*entry_.shape)["variable"])) {
      const xpath::Expression value(variable->text("value"), "a variable of the kicker " + entry_.value);
      known.emplace_back(variable->value, tree::evaluate(value, {node, node, node.top(), &known}));
    }
    return known;
  }

  void check(const Node& data) const {
    for (const std::string_view leaf : {"monitor", "trigger-expr", "selector-expr", "kick-node"}) {
      if (entry_.shape->find(leaf) != nullptr && !entry_.text(leaf).empty()) expression(leaf);
    }
    if (entry_.shape->find("monitor") == nullptr) return;
    const xpath::Expression monitor = expression("monitor");
    if (monitor.term.kind != xpath::Term::Kind::absolute)
      reject("{} must be a path from the top", monitor.where);
    const tree::Shape* shape = data.shape;
    for (const xpath::Step& step : monitor.term.steps) {
      if (shape->mount) break;
      shape = step.axis == xpath::Axis::child ? shape->find(step.prefix, step.name) : nullptr;
      if (shape == nullptr) reject("{}: the data has no node named \"{}\" there", monitor.where, step.name);
    }
  }

  void kick(const Cursor& node, const tree::Variables& variables, const Json& input,
            std::vector<QueuedAction>& actions) const {
    for (const Cursor& target : tree::select(expression("kick-node"), {node, node, node.top(), &variables})) {
      actions.push_back({.action = entry_.text("action-name"),
                         .node = target.path(),
                         .kicker = entry_.value,
                         .input = to_text(input)});
    }
  }

  // Follows the monitor's steps down through what has changed. A cursor is false where its tree lacks the
  // node.
  void watch(std::span<const xpath::Step> steps, const Cursor& was, const Cursor& is,
             std::vector<QueuedAction>& actions) const {
    if (steps.empty()) return fire(was, is, actions);
    each_unshared(was ? &was.node() : nullptr, is ? &is.node() : nullptr,
                  [&](const Node* from, const Node* to) {
                    const tree::Shape& shape = *(to != nullptr ? to : from)->shape;
                    if (shape.name != steps[0].name || !shape.belongs_to(steps[0].prefix)) return;
                    const Cursor old_child = from != nullptr ? was.onto(*from) : Cursor();
                    const Cursor new_child = to != nullptr ? is.onto(*to) : Cursor();
                    xpath::Expression test(".", "the monitor of the kicker " + entry_.value);
                    test.term.steps[0].predicates = steps[0].predicates;
                    if (!tree::select(test, {new_child ? new_child : old_child}).empty())
                      watch(steps.subspan(1), old_child, new_child, actions);
                  });
  }

 private:
  void fire(const Cursor& was, const Cursor& is, std::vector<QueuedAction>& actions) const {
    if (was && is && was.node().value == is.node().value && changed_marks(was.node(), is.node()).empty())
      return;
    const auto holds = [&](const Cursor& node) {
      const tree::Variables known = node ? variables(node) : tree::Variables();
      return node &&
             tree::to_boolean(tree::evaluate(expression("trigger-expr"), {node, node, node.top(), &known}));
    };
    if (!entry_.text("trigger-expr").empty() &&
        (holds(was) == holds(is) || (holds(was) && entry_.text("trigger-type") == "enter")))
      return;
    const Cursor& node = is ? is : was;
    kick(node, variables(node), {{"kicker-id", entry_.value}, {"path", node.path()}}, actions);
  }

  const Node& entry_;
};

}  // namespace

std::vector<QueuedAction> data_kicks(const Node& before, const Node& after) {
  each_unshared(before.child("tailf-kicker:kickers"), after.child("tailf-kicker:kickers"),
                [&](const Node*, const Node* entry) {
                  if (entry != nullptr) Kicker(*entry).check(after);
                });
  std::vector<QueuedAction> actions;
  for (const Node* entry : kickers_in(before, "data-kicker")) {
    if (!same_config(entry, find(after.child("tailf-kicker:kickers"), *entry))) continue;
    const Kicker kicker(*entry);
    kicker.watch(kicker.expression("monitor").term.steps, Cursor(before), Cursor(after), actions);
  }
  return actions;
}

std::vector<QueuedAction> notification_kicks(const Node& data, const std::string& device,
                                             const std::string& name, const Json& body) {
  const tree::Route route = device_route(data, device);
  if (find(data, route) == nullptr) fail(Error::Kind::not_found, "there is no device named {}", device);
  const Cursor sender = Cursor(data).at(route).parent();
  const tree::Document document(body);
  const Cursor root = document.root();
  std::vector<QueuedAction> actions;
  for (const Node* entry : kickers_in(data, "notification-kicker")) {
    const Kicker kicker(*entry);
    const tree::Variables variables =
        kicker.variables(root, {{"DEVICE", device}, {"NOTIFICATION_NAME", name}});
    if (!tree::to_boolean(tree::evaluate(kicker.expression("selector-expr"), {root, root, root, &variables})))
      continue;
    kicker.kick(sender, variables,
                {{"kicker-id", entry->value}, {"device", device}, {"name", name}, {"notification", body}},
                actions);
  }
  return actions;
}

}  // namespace interlock::service
