#include "service/kickers.hpp"

#include <algorithm>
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

// The one node that a step names, if its predicates give nothing but each key of a list as a literal.
std::optional<Node> literal_step(const tree::Shape& parent, const xpath::Step& step) {
  const tree::Shape* shape = parent.find(step.prefix, step.name);
  if (shape == nullptr || shape->mount || shape->is_key() || step.predicates.size() != shape->keys ||
      shape->repeats != (shape->keys > 0))
    return std::nullopt;
  Node stem = {.shape = shape};
  for (std::size_t i = 0; i < shape->keys; ++i) {
    const xpath::Term& test = step.predicates[i];
    const tree::Shape& key = *shape->children[i];
    if (test.kind != xpath::Term::Kind::equal || key.definition->prefixed ||
        test.operands[1].kind != xpath::Term::Kind::literal ||
        test.operands[0].kind != xpath::Term::Kind::relative || test.operands[0].steps.size() != 1 ||
        test.operands[0].steps[0].name != key.name)
      return std::nullopt;
    stem.add_key({.shape = &key, .value = test.operands[1].text});
  }
  return stem;
}

// As much of a monitor as names one node.
tree::Route literal_start(const tree::Shape& root, const xpath::Expression& monitor) {
  tree::Route route;
  for (const xpath::Step& step : monitor.term.steps) {
    auto stem = literal_step(route.empty() ? root : *route.back().shape, step);
    if (!stem) break;
    route.push_back(std::move(*stem));
  }
  return route;
}

void require_defined(const xpath::Term& term, const std::set<std::string>& variables,
                     const std::string& where) {
  if (term.kind == xpath::Term::Kind::variable && !variables.contains(term.text))
    reject("{}: the variable ${} is not defined", where, term.text);
  for (const xpath::Term& part : term.operands) require_defined(part, variables, where);
  for (const xpath::Term& part : term.predicates) require_defined(part, variables, where);
  for (const xpath::Step& step : term.steps) {
    for (const xpath::Term& part : step.predicates) require_defined(part, variables, where);
  }
}

class Kicker {
 public:
  explicit Kicker(const Node& entry) : entry_(entry) {}

  xpath::Expression expression(std::string_view leaf) const {
    return {entry_.text(leaf), fmt::format("the {} of the kicker {}", leaf, entry_.value)};
  }

  tree::Variables variables(const Cursor& node, tree::Variables known = {}) const {
    for (const Node* variable : entry_.entries((*entry_.shape)["variable"])) {
      known.emplace_back(variable->value,
                         tree::evaluate(value_of(*variable), {node, node, node.top(), &known}));
    }
    return known;
  }

  void check(const Node& data) const {
    if (entry_.shape->find("variable") == nullptr) return;
    std::set<std::string> known;
    if (entry_.shape->find("monitor") == nullptr)
      known = {"DEVICE", "NOTIFICATION_NAME", "NOTIFICATION_NS", "SUBSCRIPTION_NAME"};
    for (const Node* variable : entry_.entries((*entry_.shape)["variable"])) {
      const xpath::Expression value = value_of(*variable);
      require_defined(value.term, known, value.where);
      known.insert(variable->value);
    }
    for (const std::string_view leaf : {"monitor", "trigger-expr", "selector-expr", "kick-node"}) {
      if (entry_.shape->find(leaf) == nullptr || entry_.text(leaf).empty()) continue;
      const xpath::Expression given = expression(leaf);
      require_defined(given.term, known, given.where);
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
      actions.push_back(
          {.action = entry_.text("action-name"),
           .node = target.path(),
           .kicker = entry_.value,
           .input = to_text(input),
           .serializer = entry_.shape->find("serializer") != nullptr ? entry_.text("serializer") : ""});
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
                    if (matches(steps[0], old_child) || matches(steps[0], new_child))
                      watch(steps.subspan(1), old_child, new_child, actions);
                  });
  }

 private:
  xpath::Expression value_of(const Node& variable) const {
    return {variable.text("value"), "a variable of the kicker " + entry_.value};
  }

  bool matches(const xpath::Step& step, const Cursor& node) const {
    if (!node || step.predicates.empty()) return static_cast<bool>(node);
    xpath::Expression test(".", "the monitor of the kicker " + entry_.value);
    test.term.steps[0].predicates = step.predicates;
    const tree::Variables known = variables(node);
    return !tree::select(test, {node, node, node.top(), &known}).empty();
  }

  void fire(const Cursor& was, const Cursor& is, std::vector<QueuedAction>& actions) const {
    if (!was && !is) return;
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

void enlist(MonitorIndex& index, const Node& entry, const tree::Shape& root, int step) {
  tree::Mark mark = 0;
  for (const Node& stem : literal_start(root, Kicker(entry).expression("monitor"))) {
    index[mark].passing += step;
    if (index[mark].passing == 0 && index[mark].kickers.empty()) index.erase(mark);
    mark = mark_of(mark, stem.key());
  }
  Monitored& end = index[mark];
  if (step > 0) end.kickers.insert(entry.value);
  if (step < 0) end.kickers.erase(entry.value);
  if (end.passing == 0 && end.kickers.empty()) index.erase(mark);
}

void add_concerned(const MonitorIndex& index, const Node* from, const Node* to, tree::Mark mark,
                   std::set<std::string>& ids) {
  const auto found = index.find(mark);
  if (found == index.end()) return;
  ids.insert(found->second.kickers.begin(), found->second.kickers.end());
  if (found->second.passing == 0) return;
  each_unshared(from, to, [&](const Node* was, const Node* is) {
    add_concerned(index, was, is, mark_of(mark, (is != nullptr ? is : was)->key()), ids);
  });
}

// The ids of the data kickers that a change may fire.
std::set<std::string> concerned_kickers(const Catalog& catalog, const Node& kickers, const Node& before,
                                        const Node& after) {
  const auto search = [&](MonitorIndex& index, const tree::Turnover& turnover) {
    for (const Node* entry : turnover.gone) enlist(index, *entry, *before.shape, -1);
    for (const Node* entry : turnover.come) enlist(index, *entry, *before.shape, 1);
    std::set<std::string> ids;
    add_concerned(index, &before, &after, 0, ids);
    return ids;
  };
  return catalog.monitors().with(Cursor(before).onto(kickers), (*kickers.shape)["data-kicker"], search);
}

}  // namespace

std::vector<QueuedAction> data_kicks(const Catalog& catalog, const Node& before, const Node& after) {
  each_unshared(before.child("tailf-kicker:kickers"), after.child("tailf-kicker:kickers"),
                [&](const Node*, const Node* entry) {
                  if (entry != nullptr) Kicker(*entry).check(after);
                });
  std::vector<QueuedAction> actions;
  const Node* kickers = before.child("tailf-kicker:kickers");
  if (kickers == nullptr) return actions;
  for (const std::string& id : concerned_kickers(catalog, *kickers, before, after)) {
    const Node* entry = find(kickers, {.shape = &(*kickers->shape)["data-kicker"], .value = id});
    if (!same_config(entry, find(after.child("tailf-kicker:kickers"), *entry))) continue;
    const Kicker kicker(*entry);
    const xpath::Expression monitor = kicker.expression("monitor");
    const tree::Route start = literal_start(*before.shape, monitor);
    kicker.watch(std::span(monitor.term.steps).subspan(start.size()), Cursor(before).at(start),
                 Cursor(after).at(start), actions);
  }
  return actions;
}

std::vector<QueuedAction> notification_kicks(const Node& data, const Notice& notice, const Json& body) {
  const auto& [device, name, xmlns, subscription] = notice;
  const tree::Route route = device_route(data, device);
  if (find(data, route) == nullptr) fail(Error::Kind::not_found, "there is no device named {}", device);
  const Cursor sender = Cursor(data).at(route).parent();
  const tree::Document document(body);
  const Cursor root = document.root();
  std::vector<QueuedAction> actions;
  auto kickers = kickers_in(data, "notification-kicker");
  std::ranges::stable_sort(kickers, {}, [](const Node* entry) { return std::stoi(entry->text("priority")); });
  for (const Node* entry : kickers) {
    const Kicker kicker(*entry);
    const tree::Variables variables = kicker.variables(root, {{"DEVICE", device},
                                                              {"NOTIFICATION_NAME", name},
                                                              {"NOTIFICATION_NS", xmlns},
                                                              {"SUBSCRIPTION_NAME", subscription}});
    if (!tree::to_boolean(tree::evaluate(kicker.expression("selector-expr"), {root, root, root, &variables})))
      continue;
    kicker.kick(sender, variables,
                {{"kicker-id", entry->value}, {"device", device}, {"name", name}, {"notification", body}},
                actions);
  }
  return actions;
}

}  // namespace interlock::service
