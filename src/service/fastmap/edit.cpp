#include "service/fastmap/edit.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json_writer.hpp"
#include "network/attributes.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;

void overlay(Node& data, const Node& writes, const Node* memory) {
  writes.children.each([&](const Node& child) {
    const bool added = find(&data, child) == nullptr;
    Node& target = write_child(data, child);
    if (added) recall_state(target, find(memory, child));
    overlay(target, child, find(memory, child));
  });
}

const Node* entry_named(const std::vector<const Node*>& entries, const std::string& keys) {
  const auto found = std::ranges::find_if(entries, [&](const Node* entry) {
    return std::ranges::equal(entry->value, keys,
                              [](char a, char b) { return a == b || (a == '\0' && b == ' '); });
  });
  return found == entries.end() ? nullptr : *found;
}

void spread_ranks(std::span<Node* const> roots, const tree::Route& entry) {
  const auto above = std::span(entry).first(entry.size() - 1);
  std::map<double, double> ranks;
  for (const Node* root : roots) {
    const Node* parent = find(*root, above);
    if (parent != nullptr)
      parent->children.each_in(entry.back().shape->slot, [&](const Node& one) { ranks[one.rank]; });
  }
  for (auto& [old, fresh] : ranks) fresh = tree::next_rank();
  for (Node* root : roots) {
    if (find(*root, above) == nullptr) continue;
    const Node before = *find(*root, above);
    Node& parent = open(*root, above);
    before.children.each_in(entry.back().shape->slot,
                            [&](const Node& one) { parent.open(one).rank = ranks[one.rank]; });
  }
}

// The rank that puts the entry in its place, or nothing if its neighbours there are too close.
std::optional<double> rank_for(const Node& root, const Placement& placement, bool was_there) {
  const Node* moved = find(root, placement.route);
  auto entries =
      find(root, std::span(placement.route).first(placement.route.size() - 1))->entries(*moved->shape);
  std::erase(entries, moved);
  const bool upwards = placement.where != "last" && placement.where != "before";
  const bool anchored = placement.where != "first" && placement.where != "last";
  const Node* anchor = anchored ? entry_named(entries, placement.anchor) : nullptr;
  const Node* guard = entry_named(entries, placement.guard);
  if (anchored && anchor == nullptr)
    reject("{}: there is no entry {} to insert it {}", to_path(placement.route), placement.anchor,
           placement.where);
  const auto beyond = [&](const Node* a, const Node* b) {
    return a == nullptr || b == nullptr || (a->rank > b->rank) == upwards;
  };
  if (entries.empty() || ((was_there || guard != nullptr) && beyond(moved, anchor) && beyond(guard, moved)))
    return moved->rank;
  if (!upwards) std::ranges::reverse(entries);
  const auto next = anchor == nullptr ? entries.begin() : std::ranges::find(entries, anchor) + 1;
  const double step = upwards ? 0.5 : -0.5;
  const double low = anchor == nullptr ? (*next)->rank - step : anchor->rank;
  const double high = next == entries.end() ? low + step : (*next)->rank;
  const bool cramped = std::abs(high - low) < std::abs(high) * 1e-13;
  return cramped && low != high ? std::nullopt : std::optional((low + high) / 2);
}

}  // namespace

Edit Edit::from_text(std::string_view text, const Node& data) {
  Edit edit(*data.shape);
  if (text.empty()) return edit;
  const auto members = network::Attributes::from_text(std::string(text));
  read_json(edit.writes, &data, members.find("writes").value_or("{}"), tree::Trust::store,
            "a service's stored output");
  for (const Json& removal : members.get("removals")) {
    edit.removals.push_back({parse_route(data, removal[0].get<std::string>()), removal[1]});
  }
  for (const Json& placement : members.get("placements")) {
    edit.placements.push_back(
        {parse_route(data, placement[0].get<std::string>()), placement[1], placement[2], placement[3]});
  }
  return edit;
}

std::string Edit::to_text() const {
  if (empty()) return "";
  JsonWriter out;
  out.open('{').key("placements").open('[');
  for (const auto& [route, where, anchor, guard] : placements)
    out.strings(std::array{to_path(route), where, anchor, guard});
  out.close(']').key("removals").open('[');
  for (const auto& [route, replaces] : removals)
    out.open('[').string(to_path(route)).boolean(replaces).close(']');
  return out.close(']').key("writes").raw(to_json(writes)).close('}').take();
}

void Edit::add(const Edit& later) {
  for (const Removal& removal : later.removals) remove(removal.route, removal.replaces);
  if (writes.children.empty()) {
    writes = later.writes;
  } else {
    overlay(writes, later.writes, nullptr);
  }
  placements.insert(placements.end(), later.placements.begin(), later.placements.end());
}

void Edit::remove(tree::Route route, bool replaces) {
  if (route.empty() || (route.back().shape->fixed && !route.back().shape->mount)) {
    reject("{} cannot be deleted: devices belong to the inventory", to_path(route));
  }
  erase(writes, route);
  removals.push_back({std::move(route), replaces});
}

void Edit::apply_to(Node& data, const Node& memory) const {
  for (const Removal& removal : removals) {
    if (removal.route.back().shape->mount) {
      open(data, removal.route).children = {};
    } else {
      erase(data, removal.route);
    }
  }
  overlay(data, writes, &memory);
}

bool leads_only_to_state(const Node& node) {
  bool only = node.shape->config && node.shape->holds_state && !node.children.empty();
  if (only)
    node.children.each(
        [&](const Node& child) { only = only && (!child.shape->config || leads_only_to_state(child)); });
  return only;
}

Node& write_child(Node& parent, const Node& stem) {
  if (stem.shape->in_choice) {
    for (const auto& other : parent.shape->children) {
      if (!other->excludes(*stem.shape)) continue;
      while (const Node* excluded = parent.children.any_in(other->slot)) parent.erase(excluded->stem());
    }
  }
  Node& child = parent.open(stem);
  if (stem.shape->has_value()) {
    child.value = stem.value;
    child.forms = stem.forms;
  }
  return child;
}

void recall_state(Node& node, const Node* memory) {
  if (memory == nullptr || !node.shape->holds_state) return;
  memory->children.each([&](const Node& child) {
    if (!child.shape->config) {
      node.put(child);
    } else if (child.shape->kind == tree::Shape::Kind::container && child.shape->holds_state) {
      recall_state(node.open(child), &child);
      if (node.open(child).hollow()) node.erase(child);
    }
  });
}

void place(Node& data, const Placement& placement, bool was_there, std::span<Node* const> others) {
  if (find(data, placement.route) == nullptr) return;
  std::optional<double> rank = rank_for(data, placement, was_there);
  if (!rank) {
    std::vector<Node*> roots(others.begin(), others.end());
    roots.push_back(&data);
    spread_ranks(roots, placement.route);
    rank = rank_for(data, placement, was_there);
  }
  open(data, placement.route).rank = *rank;
}

}  // namespace interlock::service
