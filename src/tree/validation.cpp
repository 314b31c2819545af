#include "tree/validation.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "tree/evaluate.hpp"
#include "xpath/reach.hpp"

namespace interlock::tree {

namespace {

// The shape that a leafref leads to, unless the data has a say in that.
const Shape* plain_target(const Shape& leaf) {
  const xpath::Term& path = leaf.rules->target.front().term;
  if (leaf.rules->target_path.find_first_of("[(") != std::string::npos) return nullptr;
  const Shape* shape = &leaf;
  while (path.kind == xpath::Term::Kind::absolute && shape->parent != nullptr && !shape->mount)
    shape = shape->parent;
  for (const xpath::Step& step : path.steps) {
    if (shape != nullptr)
      shape = step.axis == xpath::Axis::parent ? shape->parent : shape->find(step.prefix, step.name);
  }
  return shape;
}

}  // namespace

class Validator::Run {
 public:
  Run(const Validator& validator, const Node& before, std::vector<Route>* stale)
      : validator_(validator), before_(before), stale_(stale) {}

  // Checks the node's changed children, and whatever may depend on them.
  void visit(const Node* was, const Cursor& node) {
    const Shape* list = nullptr;
    bool altered = was == nullptr;
    each_unshared(was, &node.node(), [&](const Node* from, const Node* to) {
      const Shape& shape = *(to != nullptr ? to : from)->shape;
      if (!shape.config || &shape == &unknown_shape()) return;
      if (std::exchange(list, &shape) != &shape && shape.repeats && stale_ == nullptr)
        check_entries(node, shape, validator_.tallies_);
      if (differs(from, to)) {
        altered = true;
        announce(node, shape, from != nullptr, false);
      }
      if (to == nullptr) return announce_below(node, shape);
      const Cursor child = node.onto(*to);
      if (differs(from, to)) {
        check_own(child);
        if (from == nullptr) announce_implied(child);
      }
      if (!shape.has_value()) visit(from, child);
    });
    if (altered && stale_ == nullptr && node.parent() && !node.shape().mount) check_absent(node);
  }

 private:
  void check_own(const Cursor& node) {
    if (!node.shape().rules) return;
    if (stale_ == nullptr) return check_node(node);
    if (node.implied() || false_when(node.shape().rules->whens, node) == nullptr) return;
    Route route = node.route();
    if (same_config(find(before_, route), &node.node())) stale_->push_back(std::move(route));
  }

  // A new node brings its keys and defaults with it.
  void announce_implied(const Cursor& node) {
    for (const auto& child : node.shape().children) {
      if (child->is_key() || !child->defaults.empty()) announce(node, *child, false, false);
      if (child->kind == Shape::Kind::container && !child->mount &&
          node.node().children.any_in(child->slot) == nullptr) {
        announce(node, *child, false, true);
      }
      if (!child->is_key() || !child->rules) continue;
      Nodes key;
      node.children(*child, key);
      check_own(key.front());
    }
  }

  void announce_below(const Cursor& near, const Shape& lost) {
    for (const auto& child : lost.children) announce(near, *child, true, true);
  }

  // Checks the rules that may read a node of this shape, which is or was under `near`.
  void announce(const Cursor& near, const Shape& changed, bool loss, bool deep) {
    if (validator_.dependents_.empty() ||
        !announced_.emplace(near.mark() + static_cast<Mark>(loss) + 2 * static_cast<Mark>(deep), &changed)
             .second)
      return;
    for (const std::string& name : {std::string(changed.name), std::string("*")}) {
      const auto found = validator_.dependents_.find(name);
      if (found == validator_.dependents_.end()) continue;
      for (const Dependent& dependent : found->second) {
        if (dependent.target == nullptr || (loss && dependent.target == &changed))
          recheck_around(near, dependent);
      }
    }
    for (const auto& child : changed.children) {
      if (deep) announce(near, *child, loss, true);
    }
    if (!changed.in_choice) return;
    // The first node of a case hides the defaults of another, and brings its own.
    for (const auto& sibling : changed.parent->children) {
      if (sibling->in_choice) announce(near, *sibling, true, true);
    }
  }

  void recheck_around(Cursor scope, const Dependent& dependent) {
    while (scope && &scope.shape() != dependent.scope) scope = scope.parent();
    if (!scope || !rechecked_.emplace(scope.mark(), dependent.shape).second) return;
    std::vector<const Shape*> way;
    for (const Shape* at = dependent.shape; at != dependent.scope; at = at->parent) way.push_back(at);
    recheck(scope, way);
  }

  // `way` leads down from the node, last step first.
  void recheck(const Cursor& node, std::span<const Shape* const> way) {
    if (way.empty()) check_own(node);
    if (way.size() <= 1 && stale_ == nullptr && node.parent() && !node.shape().mount) check_absent(node);
    if (way.empty()) return;
    Nodes children;
    node.children(*way.back(), children);
    for (const Cursor& child : children) recheck(child, way.first(way.size() - 1));
  }

  const Validator& validator_;
  const Node& before_;
  std::vector<Route>* stale_;
  std::set<std::pair<Mark, const Shape*>> announced_;
  std::set<std::pair<Mark, const Shape*>> rechecked_;
};

void Validator::learn(const Shape& root) {
  if (!root.config || !root.constrained) return;
  for (const auto& child : root.children) learn(*child);
  if (!root.rules) return;
  const Rules& rules = *root.rules;
  has_whens_ |= !rules.whens.empty();
  for (const Condition& must : rules.musts) learn(root, must.expression, 0);
  for (const Condition& when : rules.whens) learn(root, when.expression, when.from_parent ? 1 : 0);
  for (const Rules::Choice& choice : rules.mandatory_choices) {
    for (const Condition& when : choice.whens) learn(root, when.expression, 0);
  }
  if (rules.requires_target) learn(root, rules.target.front(), 0, plain_target(root));
}

void Validator::learn(const Shape& shape, const xpath::Expression& expression, int extra_climb,
                      const Shape* target) {
  xpath::Reach reach = xpath::reach_of(expression);
  const Shape* scope = &shape;
  for (int i = reach.climb + extra_climb; i > 0 && scope->parent != nullptr && !scope->mount; --i)
    scope = scope->parent;
  if (reach.any_name) reach.names = {"*"};
  if (target != nullptr) reach.names = {std::string(target->name)};
  for (const std::string& name : reach.names) dependents_[name].push_back({&shape, scope, target});
}

void Validator::check(const Node& before, const Cursor& after) const {
  Run(*this, before, nullptr).visit(&before, after);
}

std::vector<Route> Validator::stale(const Node& before, const Cursor& after) const {
  std::vector<Route> found;
  if (has_whens_) Run(*this, before, &found).visit(&before, after);
  return found;
}

}  // namespace interlock::tree
