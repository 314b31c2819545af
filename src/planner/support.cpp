#include "planner/support.hpp"

#include <algorithm>

namespace interlock::planner {
namespace {

Cost plus(Cost a, Cost b) {
  return a == kImpossible || b == kImpossible ? kImpossible : std::min(a + b, kImpossible - 1);
}

class Chooser {
 public:
  Chooser(const Formula& formula, Prices& prices, std::vector<Node>& atoms)
      : formula_(formula), prices_(prices), atoms_(atoms) {}

  // With no rival to compare it to, a node's price is not worked out.
  Cost choose(Node node, bool has_rival) {
    if (sfp::is_constant(node)) return node == sfp::kTrue ? 0 : kImpossible;
    if (sfp::is_gate(node))
      return formula_.is_topological(node) ? choose_signals(node) : choose_inputs(node, has_rival);
    if (prices_.is_true(node)) return 0;
    atoms_.push_back(node);
    return has_rival ? prices_.price(node) : prices_.bound(node);
  }

 private:
  struct Option {
    Cost cost;
    std::uint32_t position;
    std::uint32_t begin = 0;  // Of its atoms.
    std::uint32_t end = 0;

    auto operator<=>(const Option&) const = default;
  };

  Cost bound(Node node) {
    if (sfp::is_constant(node)) return node == sfp::kTrue ? 0 : kImpossible;
    if (!sfp::is_gate(node)) return prices_.is_true(node) ? 0 : prices_.bound(node);
    if (formula_.is_topological(node)) return is_true(node) ? 0 : 1;
    std::vector<Option> options;
    const std::int64_t missing = list_options(node, options);
    if (missing <= 0) return 0;
    if (missing > std::ssize(options)) return kImpossible;
    std::ranges::nth_element(options, options.begin() + missing - 1);
    Cost total = 0;
    for (const Option& option : std::span(options).first(missing)) total = plus(total, option.cost);
    return total;
  }

  bool is_true(Node node) const {
    return formula_.evaluate(node, [&](Node atom) { return prices_.is_true(atom); });
  }

  // Lists the false inputs that could be made true. Returns how many are needed.
  std::int64_t list_options(Node gate, std::vector<Option>& options) {
    const std::span<const Node> inputs = formula_.inputs(gate);
    std::int64_t missing = formula_.need(gate);
    for (const Node input : inputs) missing -= is_true(input) ? 1 : 0;
    std::int64_t spare = std::ssize(inputs) - formula_.need(gate);
    for (std::uint32_t position = 0; missing > 0 && spare >= 0 && position < inputs.size(); ++position) {
      const Cost cost = bound(inputs[position]);
      if (cost == kImpossible) --spare;
      if (cost != 0 && cost != kImpossible) options.push_back({cost, position});
    }
    return missing;
  }

  Option refine(Node gate, Option option, bool has_rival) {
    option.begin = atoms_.size();
    option.cost = choose(formula_.inputs(gate)[option.position], has_rival);
    option.end = atoms_.size();
    return option;
  }

  // Leaves, of the atoms from `base` on, only those of the chosen options.
  Cost keep(std::size_t base, std::vector<Option>& chosen) {
    std::ranges::sort(chosen, {}, &Option::begin);
    Cost total = 0;
    for (const Option& option : chosen) {
      for (std::uint32_t i = option.begin; i < option.end; ++i) atoms_[base++] = atoms_[i];
      total = plus(total, option.cost);
    }
    atoms_.resize(base);
    return total;
  }

  Cost choose_inputs(Node gate, bool has_rival) {
    std::vector<Option> options;
    const std::int64_t missing = list_options(gate, options);
    if (missing <= 0) return 0;
    if (missing > std::ssize(options)) return kImpossible;
    has_rival = has_rival || missing < std::ssize(options);

    const std::size_t base = atoms_.size();
    std::vector<Option> chosen;  // A heap with the dearest on top.
    std::ranges::make_heap(options, std::greater<>());
    while (!options.empty() && (std::ssize(chosen) < missing || options[0].cost < chosen[0].cost)) {
      std::ranges::pop_heap(options, std::greater<>());
      chosen.push_back(refine(gate, options.back(), has_rival));
      options.pop_back();
      std::ranges::push_heap(chosen);
      if (std::ssize(chosen) <= missing) continue;
      std::ranges::pop_heap(chosen);
      chosen.pop_back();
    }
    return keep(base, chosen);
  }

  // Turns on the cheapest signals until the topology is content, and then turns off those that it can spare.
  // It never drains a source just to excuse it.
  Cost choose_signals(Node gate) {
    const sfp::Topology& topology = *formula_.topology(gate);
    const std::span<const Node> inputs = formula_.inputs(gate);
    sfp::Topology::Signals signals;
    for (const Node input : inputs) signals.push_back(is_true(input));
    if (topology.holds(signals)) return 0;

    std::vector<Option> options;
    for (std::uint32_t position = 0; position < inputs.size(); ++position) {
      const Cost cost =
          signals[position] != 0 || topology.excuses(position) ? kImpossible : bound(inputs[position]);
      if (cost != kImpossible) options.push_back({cost, position});
    }
    std::ranges::sort(options);
    std::size_t taken = 0;
    do {
      if (taken == options.size()) return kImpossible;
      for (const std::size_t end = std::min(2 * taken + 1, options.size()); taken < end; ++taken) {
        signals[options[taken].position] = 1;
      }
    } while (!topology.holds(signals));

    const std::size_t base = atoms_.size();
    std::vector<Option> chosen;
    while (taken-- > 0) {
      signals[options[taken].position] = 0;
      if (topology.holds(signals)) continue;
      signals[options[taken].position] = 1;
      chosen.push_back(refine(gate, options[taken], false));
    }
    return keep(base, chosen);
  }

  const Formula& formula_;
  Prices& prices_;
  std::vector<Node>& atoms_;
};

}  // namespace

bool choose_support(const Formula& formula, Node node, Prices& prices, std::vector<Node>& atoms) {
  return Chooser(formula, prices, atoms).choose(node, false) != kImpossible;
}

}  // namespace interlock::planner
