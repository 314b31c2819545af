#include "p4/cost/parser_paths.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

namespace interlock::p4 {
namespace {

using Indexes = std::vector<std::size_t>;
using Edges = std::vector<Indexes>;

// Appends the unseen nodes that `root` reaches, each after those that it leads to.
void postorder(const Edges& edges, std::size_t root, std::vector<bool>& seen, Indexes& order) {
  if (seen[root]) return;
  seen[root] = true;
  for (std::vector<std::pair<std::size_t, std::size_t>> stack = {{root, 0}}; !stack.empty();) {
    const auto [node, done] = stack.back();
    ++stack.back().second;
    if (done == edges[node].size()) {
      order.push_back(node);
      stack.pop_back();
    } else if (const std::size_t next = edges[node][done]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, 0);
    }
  }
}

// The strongly connected components that node 0 reaches, each before those that it leads to.
std::vector<Indexes> components(const Edges& edges) {
  std::vector<bool> seen(edges.size());
  Indexes order;
  postorder(edges, 0, seen, order);
  Edges reversed(edges.size());
  for (const std::size_t from : order) {
    for (const std::size_t to : edges[from]) reversed[to].push_back(from);
  }
  seen.assign(edges.size(), false);
  std::vector<Indexes> result;
  for (const std::size_t root : std::views::reverse(order)) {
    if (!seen[root]) postorder(reversed, root, seen, result.emplace_back());
  }
  return result;
}

// Things that a loop uses up, with what one visit to each of its states takes of each.
struct Supplies {
  void add(std::int64_t amount, const std::function<std::int64_t(std::size_t)>& use) {
    amounts.push_back(amount);
    for (std::size_t i = 0; i < uses.size(); ++i) uses[i].push_back(use(i));
  }

  std::vector<std::vector<std::int64_t>> uses;
  std::vector<std::int64_t> amounts;
};

class Joiner {
 public:
  Joiner(Graph& graph, const std::vector<ParserState>& states, const Limits& limits)
      : graph_(graph),
        states_(states),
        limits_(limits),
        edges_(states.size()),
        reached_(states.size(), Graph::kNever) {
    for (std::size_t i = 0; i < states.size(); ++i) place_[states[i].decl] = i;
    for (std::size_t i = 0; i < states.size(); ++i) {
      for (const auto& exit : states[i].exits) {
        if (exit.next != nullptr) edges_[i].push_back(place_[exit.next]);
      }
    }
  }

  ParserPaths join() {
    reached_[0] = Graph::kFree;
    for (Indexes& component : components(edges_)) {
      members_ = std::move(component);
      member_of_.clear();
      for (std::size_t i = 0; i < members_.size(); ++i) member_of_[members_[i]] = i;
      unroll(choose_supplies());
    }
    return paths_;
  }

 private:
  const ParserState& member(std::size_t i) const { return states_[members_[i]]; }

  // Ranks the members so that a visit that uses nothing up leads only to later ones. False if none can.
  bool rank_by(const Supplies& supplies) {
    Edges idle(members_.size());
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (std::ranges::any_of(supplies.uses[i], [](std::int64_t use) { return use > 0; })) continue;
      for (const std::size_t next : edges_[members_[i]]) {
        if (member_of_.contains(next)) idle[i].push_back(member_of_[next]);
      }
    }
    std::vector<bool> seen(members_.size());
    Indexes order;
    for (std::size_t i = 0; i < members_.size(); ++i) postorder(idle, i, seen, order);
    rank_.resize(members_.size());
    for (std::size_t i = 0; i < order.size(); ++i) rank_[order[i]] = order.size() - i;
    return std::ranges::all_of(order, [&](std::size_t from) {
      return std::ranges::all_of(idle[from], [&](std::size_t to) { return rank_[to] > rank_[from]; });
    });
  }

  Supplies stack_supplies() const {
    constexpr double kMaxCombinations = 20'000;
    Supplies supplies{decltype(Supplies::uses)(members_.size())};
    std::map<std::string, std::int64_t> stacks;
    for (const std::size_t state : members_) {
      if (states_[state].rewinds) return supplies;
      stacks.insert(states_[state].pushes.begin(), states_[state].pushes.end());
    }
    double combinations = members_.size();
    std::int64_t room = 0;
    for (const auto& [name, size] : stacks) {
      combinations *= size + 1;
      room += size;
    }
    if (stacks.size() > 1 && combinations > kMaxCombinations) {
      supplies.add(room, [&](std::size_t i) { return std::ssize(member(i).pushes); });
      return supplies;
    }
    for (const std::pair<std::string, std::int64_t> stack : stacks) {
      supplies.add(stack.second, [&](std::size_t i) { return std::ranges::count(member(i).pushes, stack); });
    }
    return supplies;
  }

  Supplies choose_supplies() {
    Supplies none{decltype(Supplies::uses)(members_.size())};
    if (rank_by(none)) return none;
    if (Supplies stacks = stack_supplies(); rank_by(stacks)) return stacks;
    Supplies packet = none;
    packet.add(8 * limits_.packet_bytes, [&](std::size_t i) { return member(i).bits; });
    if (rank_by(packet)) {
      paths_.needs_packet_length = true;
      return packet;
    }
    Supplies steps = none;
    steps.add(limits_.parser_steps, [](std::size_t) { return 1; });
    paths_.needs_step_limit = rank_by(steps);
    return steps;
  }

  void add_way(Graph::Term& to, Graph::Term before, Graph::Term way) {
    to = graph_.sum(to, graph_.product(before, way));
  }

  void unroll(const Supplies& supplies) {
    // What has been used up, the rank, and the member. Each visit leads only to later keys.
    using Visit = std::tuple<std::vector<std::int64_t>, std::size_t, std::size_t>;
    std::map<Visit, Graph::Term> visits;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      visits[{std::vector<std::int64_t>(supplies.amounts.size()), rank_[i], i}] = reached_[members_[i]];
    }
    while (!visits.empty()) {
      auto visit = visits.extract(visits.begin());
      auto& [used, rank, index] = visit.key();
      const Graph::Term before = visit.mapped();
      if (before == Graph::kNever) continue;
      std::ranges::transform(used, supplies.uses[index], used.begin(), std::plus());
      if (!std::ranges::equal(used, supplies.amounts, std::less_equal())) {
        add_way(paths_.rejects, before, member(index).cut_short);
        continue;
      }
      add_way(paths_.rejects, before, member(index).rejects);
      for (const auto& [next, way] : member(index).exits) {
        const auto inside = next != nullptr ? member_of_.find(place_[next]) : member_of_.end();
        add_way(inside != member_of_.end() ? visits[{used, rank_[inside->second], inside->second}]
                : next != nullptr          ? reached_[place_[next]]
                                           : paths_.accepts,
                before, way);
      }
    }
  }

  Graph& graph_;
  const std::vector<ParserState>& states_;
  const Limits& limits_;
  std::map<const Decl*, std::size_t> place_;
  Edges edges_;
  std::vector<Graph::Term> reached_;
  ParserPaths paths_;

  // Of the component at hand.
  Indexes members_, rank_;
  std::map<std::size_t, std::size_t> member_of_;
};

}  // namespace

ParserPaths join_states(Graph& graph, const std::vector<ParserState>& states, const Limits& limits) {
  return Joiner(graph, states, limits).join();
}

}  // namespace interlock::p4
