// Each constraint is held up by just enough true atoms: one input of an "or", k inputs of an "at least k".
// When a step makes one of them false, another true input takes over, and the step must follow whatever made
// that one true. Atoms that are let go while still true must stay so until that step has ended. Writes to one
// variable keep their order. So in any order, each of a gate's k places is filled at all times, and by k
// different inputs.

#include "planner/ordering.hpp"

#include <algorithm>

namespace interlock::planner {
namespace {

// A list of numbers for each key, which can only be added to or emptied.
class Chains {
 public:
  explicit Chains(std::size_t keys) : heads_(keys, kNone) {}

  void add(std::size_t key, std::uint32_t item) {
    links_.emplace_back(item, heads_[key]);
    heads_[key] = links_.size() - 1;
  }

  template <typename Visit>
  void drain(std::size_t key, const Visit& visit) {
    for (std::uint32_t link = std::exchange(heads_[key], kNone); link != kNone; link = links_[link].second) {
      visit(std::uint32_t{links_[link].first});
    }
  }

 private:
  std::vector<std::uint32_t> heads_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> links_;
};

class Orderer {
 public:
  explicit Orderer(Monitor& monitor)
      : monitor_(monitor),
        formula_(monitor.formula()),
        since_(2 * formula_.fact_count(), kNone),
        users_(since_.size()),
        props_on_(since_.size()) {}

  Lists<std::uint32_t> run(const Sequence& plan, std::span<const Node> constraints) {
    for (const Node constraint : constraints) prop(constraint, kNone, 0);
    for (const Move move : plan) {
      earlier_.clear();
      waves_.push_back(0);
      take(move);
      finish_step();
    }
    monitor_.rewind(0);
    return std::move(orderings_);
  }

 private:
  // A node that is being relied on, as one input of its parent.
  struct Prop {
    Node node;
    std::uint32_t parent;
    std::uint32_t position;
    std::uint32_t first_child = kNone;
    std::uint32_t next_sibling = kNone;
    std::uint32_t ended_by = kNone;
  };

  std::uint32_t step() const { return orderings_.size(); }

  void follow(std::uint32_t other) {
    if (other != kNone && other != step()) earlier_.push_back(other);
  }

  // The wave after which a true node can be relied on.
  std::uint32_t ready(Node node) const {
    if (!sfp::is_gate(node)) return since_[node] == kNone ? 0 : waves_[since_[node]];
    std::vector<std::uint32_t> waves;
    for (const Node input : formula_.inputs(node)) {
      if (monitor_.holds(input)) waves.push_back(ready(input));
    }
    std::ranges::sort(waves);
    return formula_.is_topological(node) ? waves.back() : waves[formula_.need(node) - 1];
  }

  std::uint32_t prop(Node node, std::uint32_t parent, std::uint32_t position) {
    const std::uint32_t added = props_.size();
    props_.push_back({node, parent, position});
    if (parent != kNone) props_[added].next_sibling = std::exchange(props_[parent].first_child, added);
    if (sfp::is_gate(node)) {
      fill(added);
    } else {
      props_on_.add(node, added);
      follow(since_[node]);
    }
    return added;
  }

  // Gives a gate the inputs that it lacks, choosing those that are ready first. A topology takes all that are
  // true.
  void fill(std::uint32_t parent) {
    constexpr std::uint32_t kInUse = kNone - 1;
    const Node gate = props_[parent].node;
    const std::span<const Node> inputs = formula_.inputs(gate);
    const bool topological = formula_.is_topological(gate);
    monitor_.deadline().spend(inputs.size());

    std::vector<std::uint32_t> last_use(inputs.size(), kNone);
    std::size_t missing = topological ? inputs.size() : formula_.need(gate);
    for (std::uint32_t child = props_[parent].first_child; child != kNone;
         child = props_[child].next_sibling) {
      const Prop& old = props_[child];
      if (last_use[old.position] == kNone) last_use[old.position] = std::min(old.ended_by, kInUse);
      if (old.ended_by != kNone) continue;
      --missing;
      if (topological) for_each_atom(child, [&](Node atom) { follow(since_[atom]); });
    }
    std::vector<std::pair<std::uint32_t, std::uint32_t>> spare;
    for (std::uint32_t position = 0; position < inputs.size(); ++position) {
      if (last_use[position] == kInUse || sfp::is_constant(inputs[position]) ||
          !monitor_.holds(inputs[position]))
        continue;
      spare.emplace_back(ready(inputs[position]), position);
    }
    missing = std::min(missing, spare.size());
    std::ranges::partial_sort(spare, spare.begin() + static_cast<std::ptrdiff_t>(missing));
    for (const auto& [wave, position] : std::span(spare).first(missing)) {
      // A gate can come true again by other means while its last use lasts. It must not then count twice.
      if (sfp::is_gate(inputs[position]) && formula_.need(gate) > 1) follow(last_use[position]);
      prop(inputs[position], parent, position);
    }
  }

  template <typename Visit>
  void for_each_atom(std::uint32_t top, const Visit& visit) const {
    if (!sfp::is_gate(props_[top].node)) visit(props_[top].node);
    for (std::uint32_t child = props_[top].first_child; child != kNone; child = props_[child].next_sibling) {
      if (props_[child].ended_by == kNone) for_each_atom(child, visit);
    }
  }

  void release(std::uint32_t top) {
    props_[top].ended_by = step();
    const Node node = props_[top].node;
    if (!sfp::is_gate(node) && monitor_.holds(node)) users_.add(node, step());
    for (std::uint32_t child = props_[top].first_child; child != kNone; child = props_[child].next_sibling) {
      if (props_[child].ended_by == kNone) release(child);
    }
  }

  void replace(std::uint32_t fallen) {
    if (props_[fallen].ended_by != kNone) return;
    while (!monitor_.holds(props_[props_[fallen].parent].node)) fallen = props_[fallen].parent;
    release(fallen);
    fill(props_[fallen].parent);
  }

  void take(Move move) {
    const Problem& problem = monitor_.problem();
    for (const Node condition : problem.preconditions[move]) release(prop(condition, kNone, 0));
    std::vector<Node> falsified;
    for (const Fact fact : problem.effects[move]) {
      const Fact old = monitor_.rival(fact);
      follow(since_[sfp::atom_of(old)]);
      if (old == fact) {
        users_.add(sfp::atom_of(fact), step());
        continue;
      }
      since_[sfp::atom_of(fact)] = since_[sfp::atom_of(old) + 1] = step();
      falsified.insert(falsified.end(), {sfp::atom_of(old), sfp::atom_of(fact) + 1});
    }
    monitor_.apply(problem.effects[move]);
    for (const Node atom : falsified) {
      users_.drain(atom, [&](std::uint32_t user) { follow(user); });
      props_on_.drain(atom, [&](std::uint32_t fallen) { replace(fallen); });
    }
  }

  // Leaves out each step that another in the list follows directly.
  void finish_step() {
    implied_.push_back(kNone);
    std::ranges::sort(earlier_, std::greater<>());
    std::erase_if(earlier_, [&](std::uint32_t other) {
      if (std::exchange(implied_[other], step()) == step()) return true;
      for (const std::uint32_t before : orderings_[other]) implied_[before] = step();
      return false;
    });
    for (const std::uint32_t other : earlier_) waves_.back() = std::max(waves_.back(), waves_[other]);
    ++waves_.back();
    orderings_.push_back(earlier_);
  }

  Monitor& monitor_;
  const Formula& formula_;
  std::vector<std::uint32_t> since_;  // By atom: the step that last made it true.
  Chains users_;                      // By atom: the steps that it must outlast.
  Chains props_on_;
  std::vector<Prop> props_;
  std::vector<std::uint32_t> earlier_;
  std::vector<std::uint32_t> implied_;
  std::vector<std::uint32_t> waves_;
  Lists<std::uint32_t> orderings_;
};

}  // namespace

Lists<std::uint32_t> find_orderings(Monitor& monitor, const Sequence& plan,
                                    std::span<const Node> constraints) {
  return Orderer(monitor).run(plan, constraints);
}

}  // namespace interlock::planner
