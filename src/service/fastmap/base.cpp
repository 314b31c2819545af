// What people wrote: changing it, storing it and handing it over to services.

#include <cmath>
#include <set>

#include "base/error.hpp"
#include "service/fastmap/column.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;
using tree::Route;

void check_change(const Column& column, const Node& data, const Node& writes, Route& route) {
  writes.children.each([&](const Node& child) {
    const Column next = column.child(child);
    const Node* present = find(&data, child);
    const Node* rival = column.rival_of(child);
    route.push_back((rival != nullptr ? *rival : child).stem());
    if (rival != nullptr) throw Clash(route, fmt::format("choose {} instead", child.shape->name));
    if (next.is_written() ? next.written->value != child.value : next.hidden && !is_passage(child))
      throw Clash(route, wish_to_write(child));
    if (child.shape->fixed && child.shape->has_value())
      reject("{} comes from the inventory, and is changed there", to_path(route));
    if (present == nullptr && child.shape->repeats && (child.shape->fixed || leads_only_to_state(child))) {
      reject("{} does not exist{}", to_path(route),
             child.shape->fixed ? " in the inventory" : ", so it can hold no operational data");
    }
    if (!child.shape->config &&
        std::ranges::any_of(route, [](const Node& step) { return step.shape->mount; })) {
      reject("{} is not configuration", to_path(route));
    }
    check_change(next, present != nullptr ? *present : child.stem(), child, route);
    route.pop_back();
  });
}

// What a person's edit finds at one place.
struct Found {
  Column column;
  const Node* memory;  // An entry that is replaced keeps the operational data that this has in it.
  bool replaced;       // Entries then take the edit's order.
};

// Repeating what a service writes does not make it the person's.
void write_change(Node& data, Node* base, const Node& writes, const Found& found,
                  const std::set<const Node*>& replaced) {
  writes.children.each([&](const Node& child) {
    const Found next = {found.column.child(child), find(found.memory, child),
                        found.replaced || replaced.contains(&child)};
    const bool owned = next.column.is_written();
    const bool added = find(&data, child) == nullptr;
    Node& target = write_child(data, child);
    if (added && child.shape->config) recall_state(target, next.memory);
    if (found.replaced && child.shape->user_ordered) target.rank = child.rank;
    const bool configures = base != nullptr && child.shape->config && !leads_only_to_state(child);
    Node* original = configures ? &write_child(*base, child) : nullptr;
    if (original != nullptr && (!owned || found.replaced || next.column.base == nullptr))
      original->rank = target.rank;
    if (original != nullptr && owned && child.shape->has_value() && next.column.base != nullptr) {
      original->value = next.column.base->value;
      original->forms = next.column.base->forms;
    }
    write_change(target, original, child, next, replaced);
    if (original != nullptr && original->children.empty() &&
        (original->hollow() || (owned && next.column.base == nullptr)))
      base->erase(child);
  });
}

Node covered(const Column& column) {
  if (column.hidden) return *column.base;
  Node node = column.base->stem();
  const bool removals = column.cleared != nullptr || column.deleted != nullptr;
  column.base->children.each([&](const Node& child) {
    if (child.shape->unit) return;
    const Column next = column.child(child);
    if (!next.untouched()) {
      if (const Node part = covered(next); !part.hollow()) node.put(part);
    } else if (child.shape->user_ordered &&
               (removals || (column.written != nullptr &&
                             column.written->children.any_in(child.shape->slot) != nullptr))) {
      node.put(child.stem());  // Only tells where its neighbours belong.
    }
  });
  return node;
}

// Entries that a service has hidden or moved go after the one that they followed.
void restore_places(Node& base, const Node* data, const Column& column, const tree::Shape& list) {
  double last = 0;
  double step = 0.5;
  const auto entries = column.base->entries(list);
  // For each, the rank of the next that no service can have moved.
  std::vector<double> bounds(entries.size() + 1, INFINITY);
  for (std::size_t i = entries.size(); i-- > 0;) {
    const Node* firm = column.child(*entries[i]).untouched() ? find(data, *entries[i]) : nullptr;
    bounds[i] = firm != nullptr ? firm->rank : bounds[i + 1];
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Node* entry = entries[i];
    if (find(&base, *entry) == nullptr) continue;
    const Column at = column.child(*entry);
    const Node* present = at.hidden ? nullptr : find(data, *entry);
    if (present != nullptr && at.is_written() && (present->rank < last || present->rank > bounds[i]))
      present = nullptr;
    step = present != nullptr ? 0.5 : std::max(step / 2, 1e-5);
    last = base.open(*entry).rank = present != nullptr ? present->rank : last + step;
  }
}

void restore_all_places(Node& base, const Node* data, const Column& column) {
  if (column.base == nullptr) return;
  const tree::Shape* ordered = nullptr;
  column.base->children.each([&](const Node& child) {
    if (child.shape->user_ordered && std::exchange(ordered, child.shape) != child.shape)
      restore_places(base, data, column, *ordered);
  });
}

// Here the column's base is the tree of what was stored beneath the claims.
Node derived(const Node* data, const Column& column, bool in_device) {
  const Node* stored = column.base;
  if (data == nullptr && (stored == nullptr || column.untouched())) return {};
  const Node& either = data != nullptr ? *data : *stored;
  const tree::Shape& shape = *either.shape;
  if (!shape.config || (shape.fixed && shape.has_value())) return {};
  const bool covered_whole =
      (column.hidden && !shape.holds_units) || (column.is_written() && shape.has_value());
  if (covered_whole) return stored != nullptr ? *stored : Node();
  in_device |= shape.mount;
  if (column.untouched() && (in_device || shape.has_value())) return *data;
  Node node = either.stem();
  bool foreign = false;  // A default that a device has filled in is no reason to keep an entry.
  for (const Node* layer : {data, stored}) {
    if (layer == nullptr) continue;
    layer->children.each([&](const Node& child) {
      if (layer != data && find(data, child) != nullptr) return;
      const Node made = derived(find(data, child), column.child(child), in_device);
      if (made.shape == nullptr) return;
      node.put(made);
      foreign |= std::ranges::count(made.shape->defaults, made.value) == 0;
    });
  }
  restore_all_places(node, data, column);
  const bool own = stored != nullptr || foreign || (!column.is_written() && !column.hidden);
  return own && !(is_passage(node) && node.children.empty()) ? node : Node();
}

void hand_over(Node& base, const Node& writes, bool discard, Route& route, std::vector<Route>& discarded) {
  writes.children.each([&](const Node& child) {
    if (find(&base, child) == nullptr || leads_only_to_state(child) ||
        child.shape->definition->module == "interlock-pools")
      return;
    route.push_back(child.stem());
    Node& original = base.open(child);
    hand_over(original, child, discard, route, discarded);
    if (discard && !is_passage(child) && !original.children.empty()) discarded.push_back(route);
    if (original.children.empty() || (discard && !is_passage(child))) base.erase(child);
    route.pop_back();
  });
}

// No entry may pass one that a service writes.
void check_order_kept(const Column& column, const Node& was, const Node& is, const tree::Shape& list,
                      Route route) {
  double latest = -INFINITY;  // The highest new rank so far.
  const Node* fixed = nullptr;
  for (const Node* entry : was.entries(list)) {
    const Node* now = find(&is, *entry);
    if (now == nullptr) continue;
    if (column.child(*entry).is_written()) fixed = now;
    if (fixed != nullptr && (fixed == now ? now->rank < latest : now->rank < fixed->rank)) {
      route.push_back(fixed->stem());
      throw Clash(route, "move it");
    }
    latest = std::max(latest, now->rank);
  }
}

void check_claims_kept(const Column& column, const Node* was, const Node* is, Route& route) {
  if (was != nullptr && is != nullptr && column.written != nullptr) {
    for (const auto& list : is->shape->children) {
      if (list->user_ordered) check_order_kept(column, *was, *is, *list, route);
    }
  }
  each_unshared(was, is, [&](const Node* from, const Node* to) {
    const Node& either = to != nullptr ? *to : *from;
    const Column next = column.child(either);
    if (next.untouched()) return;
    route.push_back(either.stem());
    const auto keeps = [&](const Node* node) {
      if (!next.is_written()) return node == nullptr || !next.hidden || is_passage(*node);
      return node != nullptr && node->value == next.written->value;
    };
    if (!keeps(to) && !same_config(from, to) &&
        (from == nullptr || to == nullptr || from->value != to->value)) {
      throw Clash(route, to == nullptr ? "delete it" : wish_to_write(*to));
    }
    check_claims_kept(next, from, to, route);
    route.pop_back();
  });
}

}  // namespace

void Layers::change(const Edit& edit) {
  const Layers before = *this;
  Node memory = data;
  std::set<const Node*> replaced;
  for (const auto& [route, replaces] : edit.removals) {
    if (replaces) replaced.insert(find(edit.writes, route));
    const bool state = !route.back().shape->config;
    if (state ? find(written, route) != nullptr : !replaces && claims_config(find(written, route)))
      throw Clash(route, "delete it");
    if (state) erase(data, route);
    if (state) erase(memory, route);
    if (replaces && find(base, route) != nullptr && find(edit.writes, route) != nullptr) {
      open(base, route).children = {};
    } else {
      erase(base, route);
    }
  }
  Route route;
  check_change(Column::at(*this, {}), data, edit.writes, route);
  for (const Removal& removal : edit.removals) {
    if (removal.route.back().shape->config) recompose(*this, removal.route, memory);
  }
  write_change(data, &base, edit.writes, {Column::at(before, {}), &memory, false}, replaced);
  for (const Placement& placement : edit.placements) {
    if (Column::at(*this, placement.route).is_written()) throw Clash(placement.route, "move it");
    place(data, placement, false, std::array{&base});
    if (find(base, placement.route) != nullptr)
      open(base, placement.route).rank = find(data, placement.route)->rank;
  }
}

void Layers::reconcile(const Edit& output, bool discard) {
  for (const Removal& removal : output.removals) erase(base, removal.route);
  Route route;
  std::vector<Route> discarded;
  hand_over(base, output.writes, discard, route, discarded);
  const Node memory = data;
  for (const Route& emptied : discarded) recompose(*this, emptied, memory);
}

Node Layers::beneath(const Route& route) const {
  const Column column = Column::at(*this, route);
  return column.base == nullptr || column.untouched() ? Node() : covered(column);
}

void Layers::derive_base(const Route& route, const Node& beneath) {
  Column column = Column::at(*this, route);
  column.base = find(beneath, route);
  const Node node = derived(find(data, route), column, false);
  if (node.shape != nullptr) {
    open(base, route) = node;
  } else if (route.empty()) {
    base.children = {};
  } else {
    erase(base, route);
  }
}

void Layers::check_kept(const Route& route, const Node& changed) const {
  Route way = route;
  check_claims_kept(Column::at(*this, route), find(data, route), &changed, way);
}

}  // namespace interlock::service
