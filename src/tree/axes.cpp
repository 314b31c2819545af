// The steps of XPath's paths.

#include <algorithm>

#include "tree/evaluator.hpp"

namespace interlock::tree {
namespace {

using xpath::Axis;
using xpath::Step;

void add_descendants(const Cursor& node, Nodes& found) {
  Nodes children;
  node.children(children);
  for (const Cursor& child : children) {
    found.push_back(child);
    add_descendants(child, found);
  }
}

// The siblings after a node or else before it, nearest first, and if `deep` all that is under them.
void add_siblings(const Cursor& node, bool after, bool deep, Nodes& found) {
  Nodes siblings;
  if (node.parent()) node.parent().children(siblings);
  if (!after) std::ranges::reverse(siblings);
  for (const Cursor& sibling : siblings) {
    if (after ? sibling.compare(node) <= 0 : sibling.compare(node) >= 0) continue;
    const auto start = static_cast<std::ptrdiff_t>(found.size());
    found.push_back(sibling);
    if (deep) add_descendants(sibling, found);
    if (!after) std::reverse(found.begin() + start, found.end());
  }
}

void add_along(Axis axis, const Cursor& node, Nodes& found) {
  if (axis == Axis::self || axis == Axis::descendant_or_self || axis == Axis::ancestor_or_self)
    found.push_back(node);
  switch (axis) {
    case Axis::child:
      return node.children(found);
    case Axis::descendant:
    case Axis::descendant_or_self:
      return add_descendants(node, found);
    case Axis::parent:
      if (node.parent()) found.push_back(node.parent());
      return;
    case Axis::ancestor:
    case Axis::ancestor_or_self:
      for (Cursor above = node.parent(); above; above = above.parent()) found.push_back(above);
      return;
    case Axis::following_sibling:
    case Axis::preceding_sibling:
      return add_siblings(node, axis == Axis::following_sibling, false, found);
    case Axis::following:
    case Axis::preceding:
      for (Cursor at = node; at; at = at.parent()) add_siblings(at, axis == Axis::following, true, found);
      return;
    default:
      return;
  }
}

bool passes(const Step& step, const Cursor& node) {
  if (step.test == Step::Test::node) return true;
  if (node.is_text()) return step.test == Step::Test::text;
  const bool named =
      step.test == Step::Test::element || (step.test == Step::Test::name && node.shape().name == step.name);
  return named && node.parent() && node.shape().belongs_to(step.prefix);
}

// Which key of `list` the term is the value of.
const Shape* key_named_by(const xpath::Term& term, const Shape& list) {
  if (term.kind != xpath::Term::Kind::relative) return nullptr;
  const Step& last = term.steps.back();
  const bool plain = std::ranges::all_of(term.steps, [&](const Step& step) {
    return step.predicates.empty() &&
           (step.axis == Axis::self ? step.test == Step::Test::node : &step == &last);
  });
  if (!plain) return nullptr;
  if (last.axis == Axis::self) return list.has_value() ? &list : nullptr;
  const Shape* key =
      last.axis == Axis::child && last.test == Step::Test::name ? list.find(last.prefix, last.name) : nullptr;
  return key != nullptr && key->is_key() ? key : nullptr;
}

}  // namespace

// Returns false unless the predicate says nothing but what some keys are.
bool Evaluator::collect_keys(const xpath::Term& predicate, const Shape& list, const Cursor& parent,
                             std::vector<std::optional<std::string>>& keys) const {
  if (predicate.kind == xpath::Term::Kind::both) {
    return collect_keys(predicate.operands[0], list, parent, keys) &&
           collect_keys(predicate.operands[1], list, parent, keys);
  }
  if (predicate.kind != xpath::Term::Kind::equal) return false;
  const std::size_t side = predicate.operands[0].contextual ? 0 : 1;
  const Shape* key = key_named_by(predicate.operands[side], list);
  if (key == nullptr || key->definition->prefixed || predicate.operands[1 - side].contextual) return false;
  const Value wanted = value(predicate.operands[1 - side], {parent});
  const auto* nodes = std::get_if<Nodes>(&wanted);
  if ((nodes != nullptr && nodes->size() > 1) || std::holds_alternative<bool>(wanted) ||
      (std::holds_alternative<double>(wanted) && !list.numeric)) {
    return false;
  }
  keys[key == &list ? 0 : key->order] = to_string(wanted);
  return true;
}

void Evaluator::named_children(const Step& step, const Cursor& parent, Nodes& found) const {
  const Shape* shape = parent.shape().find(step.prefix, step.name);
  if (shape == nullptr) return;
  if (!shape->repeats || step.predicates.empty() || !shape->defaults.empty())
    return parent.children(*shape, found);
  std::vector<std::optional<std::string>> keys(std::max<std::size_t>(shape->keys, 1));
  for (const xpath::Term& predicate : step.predicates) {
    auto more = keys;
    if (!collect_keys(predicate, *shape, parent, more)) break;
    keys = std::move(more);
  }
  std::string joined;
  for (const auto& key : keys) {
    if (!key) return parent.children(*shape, found);
    joined.append(&key == keys.data() ? 0 : 1, '\0').append(*key);
  }
  if (Cursor entry = parent.stored({shape->slot, joined, shape->numeric})) found.push_back(std::move(entry));
}

Nodes Evaluator::step(const Step& step, const Nodes& from) const {
  Nodes all;
  for (const Cursor& node : from) {
    Nodes found;
    if (step.axis == Axis::child && step.test == Step::Test::name) {
      named_children(step, node, found);
    } else {
      add_along(step.axis, node, found);
      std::erase_if(found, [&](const Cursor& candidate) { return !passes(step, candidate); });
    }
    filter(found, step.predicates);
    if (all.empty()) {
      all = std::move(found);
    } else {
      std::ranges::move(found, std::back_inserter(all));
    }
  }
  // Children of unrelated nodes keep those nodes' order, which sort-by() may have chosen.
  const bool ordered = step.axis == Axis::child && std::ranges::all_of(from, [&](const Cursor& node) {
                         return &node.shape() == &from[0].shape();
                       });
  if (!ordered && (from.size() > 1 || step.axis >= Axis::parent)) normalize(all);
  return all;
}

}  // namespace interlock::tree
