#include "planner/allotment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace interlock::planner {
namespace {

class Allotter {
 public:
  Allotter(const Monitor& monitor, const std::vector<bool>& endings)
      : monitor_(monitor),
        problem_(monitor.problem()),
        formula_(monitor.formula()),
        endings_(endings),
        pool_of_(endings.size(), kNone),
        token_of_(endings.size(), kNone) {}

  std::variant<Target, Refutation> run() {
    find_quotas();
    find_cliques();
    for (Variable variable = 1; variable < formula_.variable_count(); ++variable) add_claim(variable);
    for (std::uint32_t claim = 0; claim < claims_.size(); ++claim) {
      if (!place(claim)) return shortage();
    }
    Target target = {problem_.initial};
    for (const Claim& claim : claims_) {
      const Option& option = claim.options[claim.choice];
      target.state[claim.variable] = option.fact;
      if (option.move == kNone) continue;
      target.favoured.push_back(option.move);
      for (const Fact fact : problem_.effects[option.move]) {
        if (endings_[fact]) target.state[formula_.variable_of(fact)] = fact;
      }
    }
    std::ranges::sort(target.favoured);
    return target;
  }

 private:
  struct Pool {
    std::size_t capacity;
    std::vector<std::uint32_t> holders;
    std::uint32_t seen = kNone;
    std::pair<std::uint32_t, std::uint32_t> wanted_by;  // In the search: a claim, and which of its options.
  };
  struct Option {
    std::uint32_t pool;
    Fact fact;
    Move move = kNone;
  };
  struct Claim {
    Variable variable;
    std::vector<Option> options;
    std::uint32_t choice = kNone;
  };

  // The one fact that makes a node false, if it can be an ending. Otherwise 0.
  Fact falsifier(Node node) const {
    if (sfp::is_gate(node) || sfp::is_constant(node)) return 0;
    const Node opposite = sfp::is_denial(node) ? node - 1 : formula_.denial_of(sfp::fact_of(node));
    return sfp::is_denial(opposite) || !endings_[sfp::fact_of(opposite)] ? 0 : sfp::fact_of(opposite);
  }

  void find_quotas() {
    for (std::uint32_t index = 0; index < problem_.requirement_count(); ++index) {
      const Node node = problem_.requirement(index);
      if (!sfp::is_gate(node) || formula_.is_topological(node)) continue;
      const std::span<const Node> inputs = formula_.inputs(node);
      if (inputs.size() == 2) {
        const Fact a = falsifier(inputs[0]);
        const Fact b = falsifier(inputs[1]);
        if (a != 0 && b != 0 && a != b) conflicts_.insert(conflicts_.end(), {{a, b}, {b, a}});
        continue;
      }
      for (const Node input : inputs) {
        const Fact fact = falsifier(input);
        if (fact != 0 && pool_of_[fact] == kNone) pool_of_[fact] = pools_.size();
      }
      pools_.push_back({inputs.size() - formula_.need(node)});
    }
  }

  void find_cliques() {
    std::ranges::sort(conflicts_);
    std::vector<Fact> clique = {0};
    for (const auto& [fact, other] : conflicts_) {
      if (fact != clique[0]) {
        if (pool_of_[fact] != kNone) continue;
        clique = {fact};
        pool_of_[fact] = pools_.size();
        pools_.push_back({1});
      }
      const auto excludes = [&, other = other](Fact member) {
        return std::ranges::binary_search(conflicts_, std::pair(member, other));
      };
      if (pool_of_[other] != kNone || !std::ranges::all_of(clique, excludes)) continue;
      clique.push_back(other);
      pool_of_[other] = pool_of_[fact];
    }
  }

  bool must_change(Variable variable) const { return !endings_[problem_.initial[variable]]; }

  // The pool for a fact that the move uses up for good. A move may serve several variables at once, so it is
  // charged only to the first.
  std::uint32_t token(Move move, Variable claimant) {
    const std::span<const Fact> effects = problem_.effects[move];
    for (const Node condition : problem_.preconditions[move]) {
      if (sfp::is_gate(condition) || sfp::is_denial(condition)) continue;
      const Fact fact = sfp::fact_of(condition);
      const Variable variable = formula_.variable_of(fact);
      const auto writes_it = [&](Fact effect) { return formula_.variable_of(effect) == variable; };
      if (must_change(variable) || !monitor_.achievers(fact).empty() ||
          std::ranges::none_of(effects, writes_it))
        continue;
      const auto first = std::ranges::find_if(
          effects, [&](Fact effect) { return must_change(formula_.variable_of(effect)); });
      if (first == effects.end() || formula_.variable_of(*first) != claimant) return kNone;
      if (token_of_[fact] == kNone) {
        token_of_[fact] = pools_.size();
        pools_.push_back({1});
      }
      return token_of_[fact];
    }
    return kNone;
  }

  // A variable makes no claim if it has an ending that takes nothing scarce.
  void add_claim(Variable variable) {
    Claim claim = {variable};
    for (const Fact fact : formula_.facts(variable)) {
      if (!endings_[fact]) continue;
      if (pool_of_[fact] != kNone || !must_change(variable)) {
        claim.options.push_back({pool_of_[fact], fact});
        if (fact == problem_.initial[variable]) std::swap(claim.options.front(), claim.options.back());
        continue;
      }
      for (const Move move : monitor_.achievers(fact))
        claim.options.push_back({token(move, variable), fact, move});
    }
    if (claim.options.empty() || std::ranges::count(claim.options, kNone, &Option::pool) != 0) return;
    claims_.push_back(std::move(claim));
  }

  // Each claim on the way to a pool with room moves up by one.
  void shift_into(std::uint32_t pool) {
    while (pool != kNone) {
      const auto [number, option] = pools_[pool].wanted_by;
      Claim& claim = claims_[number];
      pools_[pool].holders.push_back(number);
      pool = claim.choice == kNone ? kNone : claim.options[claim.choice].pool;
      if (pool != kNone) std::erase(pools_[pool].holders, number);
      claim.choice = option;
    }
  }

  bool place(std::uint32_t newcomer) {
    rivals_ = {newcomer};
    for (std::size_t next = 0; next < rivals_.size(); ++next) {
      const std::uint32_t claim = rivals_[next];
      const std::vector<Option>& options = claims_[claim].options;
      monitor_.deadline().spend(options.size());
      for (std::uint32_t option = 0; option < options.size(); ++option) {
        Pool& pool = pools_[options[option].pool];
        if (std::exchange(pool.seen, newcomer) == newcomer) continue;
        pool.wanted_by = {claim, option};
        if (pool.holders.size() < pool.capacity) return shift_into(options[option].pool), true;
        rivals_.insert(rivals_.end(), pool.holders.begin(), pool.holders.end());
      }
    }
    return false;
  }

  Refutation shortage() const {
    Refutation refutation = {fmt::format("{} attributes compete for values that have room for only {}",
                                         rivals_.size(), rivals_.size() - 1)};
    std::vector<bool> involved(formula_.variable_count());
    for (const std::uint32_t claim : rivals_)
      involved[refutation.variables.emplace_back(claims_[claim].variable)] = true;
    for (std::uint32_t index = 0; index < problem_.requirement_count(); ++index) {
      int named = 0;
      formula_.for_each_atom(problem_.requirement(index), [&](Node atom) {
        named += involved[formula_.variable_of(sfp::fact_of(atom))] ? 1 : 0;
      });
      if (named >= (problem_.is_goal(index) ? 1 : 2)) refutation.requirements.push_back(index);
    }
    return refutation;
  }

  const Monitor& monitor_;
  const Problem& problem_;
  const Formula& formula_;
  const std::vector<bool>& endings_;
  std::vector<std::uint32_t> pool_of_;   // By fact: the pool that it draws on by holding at the end.
  std::vector<std::uint32_t> token_of_;  // By fact: the pool that stands for using it up.
  std::vector<std::pair<Fact, Fact>> conflicts_;
  std::vector<Pool> pools_;
  std::vector<Claim> claims_;
  std::vector<std::uint32_t> rivals_;
};

}  // namespace

std::variant<Target, Refutation> allot(const Monitor& monitor, const std::vector<bool>& endings) {
  return Allotter(monitor, endings).run();
}

}  // namespace interlock::planner
