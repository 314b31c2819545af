// Adding and taking back a service's output.

#include "service/fastmap/column.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;
using tree::Route;

bool deletes(const Edit& output, const Removal& removal) {
  return !removal.replaces && find(output.writes, removal.route) == nullptr;
}

bool is_counted(const Node& node) { return !is_passage(node) && !leads_only_to_state(node); }

void add_count(Node& claims, std::span<const Node> route, int step) {
  Node& below = claims.open(route.front());
  if (route.size() > 1) add_count(below, route.subspan(1), step);
  if (route.size() == 1) below.count += step;
  if (below.count == 0 && below.children.empty()) claims.erase(route.front());
}

void add_counts(Node& written, const Node& writes, int step) {
  writes.children.each([&](const Node& child) {
    Node& claim = written.open(child);
    if (is_counted(child)) claim.count += step;
    add_counts(claim, child, step);
    if (claim.count == 0 && claim.children.empty()) written.erase(child);
  });
}

void add_counts(Layers& layers, const Edit& output, int step) {
  for (const Removal& removal : output.removals)
    add_count(deletes(output, removal) ? layers.deleted : layers.cleared, removal.route, step);
  add_counts(layers.written, output.writes, step);
}

void check_writes(const Column& column, const Node& writes, Route& route) {
  if (column.written == nullptr && column.deleted == nullptr) return;
  writes.children.each([&](const Node& child) {
    const Column next = column.child(child);
    if (const Node* rival = column.rival_of(child)) {
      route.push_back(rival->stem());
      throw Clash(route, fmt::format("choose {} instead", child.shape->name));
    }
    route.push_back(child.stem());
    if (next.is_deleted() || (next.is_written() && next.written->value != child.value))
      throw Clash(route, wish_to_write(child));
    check_writes(next, child, route);
    route.pop_back();
  });
}

class Claimer {
 public:
  explicit Claimer(const Edit& output) : output_(output) {}

  void write(Node& data, const Column& column, const Node& writes, const Node* memory,
             const Node* previous) const {
    const tree::Shape* ordered = nullptr;
    writes.children.each([&](const Node& child) {
      const bool added = find(&data, child) == nullptr;
      if (added && !is_passage(child) && leads_only_to_state(child)) return;
      const Node* remembered = find(memory, child);
      Node& target = write_child(data, child);
      if (remembered != nullptr && (added || find(previous, child) != nullptr))
        target.rank = remembered->rank;
      if (added) recall_state(target, remembered);
      if (!child.children.empty())
        write(target, column.child(child), child, remembered, find(previous, child));
    });
    writes.children.each([&](const Node& child) {
      if (!child.shape->user_ordered || std::exchange(ordered, child.shape) == child.shape) return;
      if (previous == nullptr || !std::ranges::equal(previous->entries(*ordered), writes.entries(*ordered),
                                                     {}, &Node::value, &Node::value)) {
        keep_order(data, column, writes, *ordered);
      }
    });
  }

 private:
  // The entries that only this output has take the places that they hold between them in its own order.
  void keep_order(Node& data, const Column& column, const Node& writes, const tree::Shape& list) const {
    if (std::ranges::any_of(output_.placements,
                            [&](const Placement& placed) { return placed.route.back().shape == &list; }))
      return;
    auto own = writes.entries(list);
    std::erase_if(own, [&](const Node* entry) {
      const Column at = column.child(*entry);
      return at.shown_base() != nullptr || at.written->count != 1;
    });
    std::vector<double> ranks;
    ranks.reserve(own.size());
    for (const Node* entry : own) ranks.push_back(find(&data, *entry)->rank);
    std::ranges::sort(ranks);
    for (std::size_t i = 0; i < own.size(); ++i) data.open(*own[i]).rank = ranks[i];
  }

  const Edit& output_;
};

void withdraw(Node& data, const Column& column, const Node& writes) {
  bool frees_choice = false;
  writes.children.each([&](const Node& child) {
    const Column next = column.child(child);
    const Node* original = next.shown_base();
    frees_choice |= child.shape->in_choice;
    if (find(&data, child) == nullptr) return;
    if (!next.is_written() && original == nullptr && is_counted(child)) return data.erase(child);
    Node& target = data.open(child);
    if (!next.is_written() && original != nullptr) {
      target.value = original->value;
      target.forms = original->forms;
      target.rank = original->rank;
    }
    withdraw(target, next, child);
    if (target.hollow()) data.erase(child);
  });
  if (!frees_choice || column.shown_base() == nullptr) return;
  column.base->children.each([&](const Node& child) {
    if (!child.shape->in_choice || find(&data, child) != nullptr) return;
    if (const Node back = composed(column.child(child), nullptr); back.shape != nullptr) data.put(back);
  });
}

// An output that places as it did before leaves its entries where they are, or services that order the same
// list would undo each other. Any other is placed as a new one would be.
void place_entries(Layers& layers, const Edit& output, Node& memory, const Edit* previous) {
  const auto wish_of = [](const Placement& placement) {
    return std::tuple(to_path(placement.route), placement.where, placement.anchor);
  };
  const bool same = previous != nullptr &&
                    std::ranges::equal(previous->placements, output.placements, {}, wish_of, wish_of);
  std::optional<Placement> vacated;  // By an entry that the output itself removes again.
  for (Placement placement : output.placements) {
    if (vacated && placement.where == "next")
      placement = {placement.route, vacated->where, vacated->anchor, vacated->guard};
    vacated = find(layers.data, placement.route) == nullptr ? std::optional(placement) : std::nullopt;
    const bool was_there = same && find(memory, placement.route) != nullptr;
    if (!was_there || placement.where != "next")
      place(layers.data, placement, was_there, std::array{&layers.base, &memory});
  }
}

void forget_state(Node& memory, const Node& writes) {
  writes.children.each([&](const Node& child) {
    if (!child.shape->holds_state || child.shape->mount || find(&memory, child) == nullptr) return;
    if (!child.shape->config && !is_passage(child)) return memory.erase(child);
    forget_state(memory.open(child), child);
  });
}

}  // namespace

void Layers::claim(const Edit& output, Node& memory, const Edit* previous) {
  for (const Removal& removal : output.removals) {
    if (deletes(output, removal) && claims_config(find(written, removal.route)))
      throw Clash(removal.route, "delete it");
  }
  Route route;
  check_writes(Column::at(*this, {}), output.writes, route);
  add_counts(*this, output, 1);
  for (const Removal& removal : output.removals) recompose(*this, removal.route, memory);
  Claimer(output).write(data, Column::at(*this, {}), output.writes, &memory,
                        previous != nullptr ? &previous->writes : nullptr);
  place_entries(*this, output, memory, previous);
}

void Layers::release(const Edit& output, Node& memory) {
  add_counts(*this, output, -1);
  withdraw(data, Column::at(*this, {}), output.writes);
  forget_state(memory, output.writes);
  for (const Removal& removal : output.removals) recompose(*this, removal.route, memory);
}

void Layers::count(const Edit& output) { add_counts(*this, output, 1); }

Node composed(const Column& column, const Node* memory) {
  const Node* base = column.shown_base();
  if (base == nullptr && column.written == nullptr) return {};
  Node node = column.untouched() ? *base : (column.written != nullptr ? column.written : base)->stem();
  const Node* placed = memory != nullptr && (base == nullptr || column.is_written()) ? memory : base;
  if (placed != nullptr) node.rank = placed->rank;
  for (const Node* layer : {base, column.written}) {
    if (layer == nullptr || (column.untouched() && (memory == nullptr || !node.shape->holds_state))) continue;
    layer->children.each([&](const Node& child) {
      if (layer != base && find(base, child) != nullptr) return;
      if (const Node made = composed(column.child(child), find(memory, child)); made.shape != nullptr)
        node.put(made);
    });
  }
  recall_state(node, memory);
  const bool wanted = (base != nullptr || column.is_written() || is_passage(node)) && !node.hollow();
  return wanted ? node : Node();
}

void recompose(Layers& layers, const Route& route, const Node& memory) {
  const auto above = std::span(route).first(route.size() - 1);
  const Node node = composed(Column::at(layers, route), find(memory, route));
  for (std::size_t depth = 1; depth <= above.size(); ++depth) {
    if (!is_passage(above[depth - 1]) && find(layers.data, above.first(depth)) == nullptr) return;
  }
  if (node.shape != nullptr) {
    open(layers.data, route) = node;
  } else if (route.back().shape->mount) {
    open(layers.data, route).children = {};
  } else {
    erase(layers.data, route);
  }
}

bool claims_config(const Node* written) {
  if (written == nullptr || !written->shape->config) return false;
  bool found = written->count > 0;
  if (!found) written->children.each([&](const Node& child) { found = found || claims_config(&child); });
  return found;
}

std::string wish_to_write(const Node& node) {
  if (node.shape->kind != tree::Shape::Kind::leaf || node.shape->definition->secret) return "write it";
  return fmt::format("set it to \"{}\"", node.value);
}

}  // namespace interlock::service
