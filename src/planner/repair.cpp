#include "planner/repair.hpp"

#include <algorithm>
#include <numeric>

#include "planner/pricing.hpp"

namespace interlock::planner {
namespace {

constexpr int kRounds = 6;  // How often a set of needs is gone over, when meeting one undoes another.
constexpr std::size_t kMaxDepth = 100'000;
constexpr std::size_t kLongest = 5'000'000;

// Raises counters, and lowers them again when it goes.
class Raised {
 public:
  explicit Raised(std::vector<std::uint32_t>& counters) : counters_(counters) {}
  Raised(const Raised&) = delete;
  ~Raised() {
    for (const Node atom : atoms_) --counters_[atom];
  }

  void add(Node atom) {
    ++counters_[atom];
    atoms_.push_back(atom);
  }

 private:
  std::vector<std::uint32_t>& counters_;
  std::vector<Node> atoms_;
};

class Repairer {
 public:
  Repairer(Monitor& monitor, Estimate& estimate, const Target& target, const Approach& approach,
           Lessons& lessons)
      : monitor_(monitor),
        problem_(monitor.problem()),
        estimate_(estimate),
        target_(target),
        approach_(approach),
        lessons_(lessons),
        pricing_(monitor, estimate, target, approach.noise),
        changed_for_(problem_.formula.variable_count(), kNone),
        longest_(std::min(
            kLongest, (2000 + 5 * problem_.formula.fact_count()) * approach.patience * approach.patience)) {}

  Attempt run() {
    estimate_.forget();
    const std::vector<std::uint32_t> order = order_goals();
    if (approach_.sparing) take_unobstructed(order);
    Attempt attempt;
    for (std::size_t sweep = 0; sweep < 4 + 2 * approach_.patience && monitor_.unmet_goals() > 0; ++sweep) {
      const std::size_t length = steps_.size();
      attempt.failed_goals.clear();
      for (const std::uint32_t goal : order) {
        if (!monitor_.holds(problem_.goals[goal]) && !pursue(goal)) attempt.failed_goals.push_back(goal);
      }
      if (steps_.size() == length) break;
    }
    attempt.overlong = overlong_;
    if (monitor_.unmet_goals() == 0) {
      attempt.plan.emplace();
      for (const Step& step : steps_) attempt.plan->push_back(step.move);
    }
    monitor_.rewind(0);
    return attempt;
  }

 private:
  struct Step {
    Move move;
    std::size_t mark;
    std::uint32_t version;  // Before it.
  };

  // Those that hold at first come last, since they matter only once others have undone them.
  std::vector<std::uint32_t> order_goals() {
    std::vector<std::uint32_t> given(problem_.goals.size());
    std::iota(given.begin(), given.end(), 0);
    if (approach_.noise != nullptr) std::ranges::shuffle(given, *approach_.noise);
    if (approach_.nearest_first)
      std::ranges::stable_sort(given, {},
                               [&](std::uint32_t goal) { return estimate_.of(problem_.goals[goal]); });
    std::ranges::stable_partition(given,
                                  [&](std::uint32_t goal) { return !monitor_.holds(problem_.goals[goal]); });
    const auto earlier = Lists<std::uint32_t>::grouped(given.size(), [&](const auto& add) {
      for (const auto& [first, second] : lessons_) add(second, first);
    });
    std::vector<std::uint32_t> order;
    std::vector<bool> placed(given.size());
    const auto place = [&](const auto& self, std::uint32_t goal) -> void {
      if (placed[goal]) return;
      placed[goal] = true;
      for (const std::uint32_t first : earlier[goal]) self(self, first);
      order.push_back(goal);
    };
    for (const std::uint32_t goal : given) place(place, goal);
    return order;
  }

  // Meets the goals for which nothing has to be moved out of a constraint's way. What is done for them may
  // leave a better place to move it to.
  void take_unobstructed(std::span<const std::uint32_t> order) {
    sparing_ = true;
    for (const std::uint32_t goal : order) {
      if (!monitor_.holds(problem_.goals[goal])) pursue(goal);
    }
    sparing_ = false;
    pricing_.version = ++versions_;  // What failed may be tried again.
  }

  bool pursue(std::uint32_t goal) {
    const std::size_t length = steps_.size();
    failures_left_ = sparing_ ? 1 : 100 * approach_.patience;
    lost_.clear();
    Raised wanted(pricing_.holds);
    if (overlong_ || wasted_ > 4 * longest_ || !establish(problem_.goals[goal], {}, wanted)) {
      rewind(length);
      if (overlong_ || sparing_) return false;
      for (const Variable variable : lost_) learn(goal, changed_for_[variable]);
      return false;
    }
    for (const Step& step : std::span(steps_).subspan(length)) {
      for (const Fact fact : problem_.effects[step.move])
        changed_for_[problem_.formula.variable_of(fact)] = goal;
    }
    for (const std::uint32_t undone : std::exchange(undone_, {})) {
      const Node other = problem_.goals[undone];
      if (!monitor_.holds(other) && !problem_.holds_initially(other)) learn(goal, undone);
    }
    return true;
  }

  void learn(std::uint32_t first, std::uint32_t second) {
    if (second != kNone && first != second && !lessons_.contains({second, first}))
      lessons_.emplace(first, second);
  }

  void rewind(std::size_t length) {
    if (steps_.size() == length) return;
    wasted_ += steps_.size() - length;
    monitor_.rewind(steps_[length].mark);
    pricing_.version = steps_[length].version;
    steps_.resize(length);
    estimate_.forget();
  }

  bool exhausted() const { return failures_left_ == 0 || overlong_ || depth_ > kMaxDepth; }

  // Makes a node true, or such that it will be once the `assumed` facts are.
  bool establish(Node node, std::span<const Fact> assumed, Raised& wanted) {
    Raised barred(pricing_.bars);
    std::vector<Node> atoms;
    const auto is_on_target = [&](Node atom) {
      const Fact fact = sfp::fact_of(atom);
      return (target_.state[problem_.formula.variable_of(fact)] == fact) != sfp::is_denial(atom);
    };
    for (int round = 0; round < kRounds && !exhausted();) {
      atoms.clear();
      pricing_.assumed = assumed;
      if (!choose_support(problem_.formula, node, pricing_, atoms)) return false;
      if (atoms.empty()) return true;
      if (sparing_ && !assumed.empty() && !std::ranges::all_of(atoms, is_on_target)) return false;
      const auto failed = std::ranges::find_if(atoms, [&](Node atom) {
        if (!achieve(atom)) return true;
        wanted.add(atom);
        return false;
      });
      if (failed == atoms.end()) {
        ++round;
      } else {
        barred.add(*failed);
      }
    }
    return false;
  }

  bool achieve(Node atom) {
    if (monitor_.holds(atom)) return true;
    if (pricing_.is_barred(atom)) return false;
    ++pricing_.bars[atom];
    ++depth_;
    const std::size_t length = steps_.size();
    Pricing::Options options(pricing_, atom);
    while (!monitor_.holds(atom) && !exhausted()) {
      const Move move = options.next().first;
      if (move == kNone) break;
      if (perform(move, atom)) continue;
      rewind(length);
      failures_left_ -= failures_left_ > 0 ? 1 : 0;
      ++wasted_;
    }
    --depth_;
    --pricing_.bars[atom];
    if (monitor_.holds(atom)) return true;
    pricing_.failed_in[atom] = pricing_.version;
    if (problem_.holds_initially(atom)) lost_.push_back(problem_.formula.variable_of(sfp::fact_of(atom)));
    return false;
  }

  // Takes the move if it breaks nothing and `for_real`. Otherwise returns the constraints that it would
  // break.
  std::vector<Node> try_out(Move move, bool for_real) {
    const std::size_t mark = monitor_.mark();
    std::vector<Node> broken;
    const std::span<const std::uint32_t> fallen = monitor_.apply(problem_.effects[move]);
    for (const std::uint32_t requirement : fallen) {
      if (!problem_.is_goal(requirement)) broken.push_back(problem_.requirement(requirement));
    }
    if (!broken.empty() || !for_real) {
      monitor_.rewind(mark);
      return broken;
    }
    undone_.insert(undone_.end(), fallen.begin(), fallen.end());
    steps_.push_back({move, mark, std::exchange(pricing_.version, ++versions_)});
    overlong_ = overlong_ || steps_.size() > longest_;
    for (const Fact fact : problem_.effects[move])
      pricing_.changed_at[problem_.formula.variable_of(fact)] = steps_.size();
    estimate_.forget();
    return broken;
  }

  // Whether the move is a later stage of a change to one of its own variables.
  bool awaits_own_variable(Move move) const {
    std::vector<Variable> awaited;
    for (const Node condition : problem_.preconditions[move]) monitor_.find_obstacles(condition, awaited);
    return std::ranges::any_of(problem_.effects[move], [&](Fact fact) {
      return std::ranges::count(awaited, problem_.formula.variable_of(fact)) != 0;
    });
  }

  // The hardest come first, since meeting one tends to undo the easier ones. Returns the one that failed, or
  // true.
  Node meet_all(std::span<const Node> conditions, Raised& wanted) {
    constexpr std::size_t kFew = 40;
    const auto unmet = [&](Node condition) { return !monitor_.holds(condition); };
    for (std::size_t turn = 0; conditions.size() <= kFew && turn < conditions.size(); ++turn) {
      if (std::ranges::count_if(conditions, unmet) < 2) break;
      const Node hardest =
          std::ranges::max(conditions, {}, [&](Node condition) { return estimate_.of(condition); });
      if (!establish(hardest, {}, wanted)) return hardest;
    }
    const auto failed = std::ranges::find_if(
        conditions, [&](Node condition) { return unmet(condition) && !establish(condition, {}, wanted); });
    return failed == conditions.end() ? sfp::kTrue : *failed;
  }

  // One that fails after others were met gets another try, before them.
  bool meet_preconditions(Move move, Raised& wanted) {
    const std::size_t length = steps_.size();
    const Node failed = meet_all(problem_.preconditions[move], wanted);
    if (failed == sfp::kTrue || steps_.size() == length) return failed == sfp::kTrue;
    rewind(length);
    return establish(failed, {}, wanted) && meet_all(problem_.preconditions[move], wanted) == sfp::kTrue;
  }

  // Preparing for a move may change what it starts from, so that another now serves better.
  Move stand_in(Move move, Node purpose) {
    const Move best = Pricing::Options(pricing_, purpose).next().first;
    return best != kNone && monitor_.enabled(best) ? best : move;
  }

  // Prepares for the move and takes it, unless `purpose` comes true on the way.
  bool perform(Move move, Node purpose) {
    Raised wanted(pricing_.holds);
    const auto variable_of = [&](Node atom) { return problem_.formula.variable_of(sfp::fact_of(atom)); };
    for (const Node condition : problem_.preconditions[move]) {
      if (!sfp::is_gate(condition) && variable_of(condition) != variable_of(purpose)) wanted.add(condition);
    }
    const auto clear_way = [&](Node constraint) {
      return monitor_.holds(purpose) || establish(constraint, problem_.effects[move], wanted);
    };
    if (approach_.constraints_first && !monitor_.enabled(move) && !awaits_own_variable(move)) {
      std::ranges::for_each(try_out(move, false), clear_way);
    }
    for (int round = 0; round < kRounds && !monitor_.holds(purpose); ++round) {
      if (round > 0 && !monitor_.enabled(move)) move = stand_in(move, purpose);
      const bool going_well = monitor_.enabled(move) ? std::ranges::all_of(try_out(move, true), clear_way)
                                                     : meet_preconditions(move, wanted);
      if (!going_well) break;
    }
    return monitor_.holds(purpose);
  }

  Monitor& monitor_;
  const Problem& problem_;
  Estimate& estimate_;
  const Target& target_;
  const Approach& approach_;
  Lessons& lessons_;
  Pricing pricing_;
  std::vector<Step> steps_;
  std::vector<std::uint32_t> changed_for_;  // By variable: the goal whose steps last wrote it.
  std::vector<Variable> lost_;              // Those whose first values this goal wanted back, in vain.
  std::vector<std::uint32_t> undone_;       // Goals that this goal's steps made false.
  std::size_t longest_;
  bool overlong_ = false;
  bool sparing_ = false;  // A constraint's way may be cleared only by what the target has anyway.
  std::size_t failures_left_ = 0;
  std::size_t wasted_ = 0;
  std::size_t depth_ = 0;
  std::uint32_t versions_ = 1;
};

}  // namespace

Attempt repair(Monitor& monitor, Estimate& estimate, const Target& target, const Approach& approach,
               Lessons& lessons) {
  return Repairer(monitor, estimate, target, approach, lessons).run();
}

}  // namespace interlock::planner
