#include "planner/trim.hpp"

#include <algorithm>

namespace interlock::planner {
namespace {

class Trimmer {
 public:
  Trimmer(Monitor& monitor, const std::vector<bool>& endings, Sequence& plan)
      : monitor_(monitor),
        problem_(monitor.problem()),
        endings_(endings),
        plan_(plan),
        original_(problem_.initial),
        last_writes_(original_.size()),
        window_(std::max<std::size_t>(64, 2'000'000 / (plan.size() + 1))) {
    for (std::size_t step = 0; step < plan.size(); ++step) {
      for (const Fact fact : problem_.effects[plan[step]])
        last_writes_[problem_.formula.variable_of(fact)] = step;
    }
  }

  // Returns whether it removed anything.
  bool run() {
    for (std::size_t step = 0; step < plan_.size(); ++step) {
      if (plan_[step] == kNone || try_without(step)) continue;
      monitor_.apply(problem_.effects[plan_[step]]);
      for (const Fact fact : problem_.effects[plan_[step]])
        original_[problem_.formula.variable_of(fact)] = fact;
    }
    monitor_.rewind(0);
    return std::erase(plan_, kNone) > 0;
  }

 private:
  bool take(Move move) {
    if (!monitor_.enabled(move) || !monitor_.changes_something(move)) return false;
    const std::size_t mark = monitor_.mark();
    monitor_.apply(problem_.effects[move]);
    if (monitor_.broken_constraints() == 0) return true;
    monitor_.rewind(mark);
    return false;
  }

  std::ptrdiff_t differences(std::span<const Fact> facts) const {
    return std::ranges::count_if(facts, [&](Fact fact) {
      return monitor_.rival(fact) != original_[problem_.formula.variable_of(fact)];
    });
  }

  // Runs the plan with and without a step side by side, until the two states meet again or the plan ends.
  bool is_needless(std::size_t first) {
    std::ptrdiff_t apart = 0;
    for (std::size_t step = first; step < plan_.size(); ++step) {
      if (step - first > window_) return false;
      if (plan_[step] == kNone) continue;
      const std::span<const Fact> effects = problem_.effects[plan_[step]];
      apart -= differences(effects);
      if (step == first || !take(plan_[step])) skipped_.push_back(step);
      for (const Fact fact : effects) {
        const Variable variable = problem_.formula.variable_of(fact);
        overwritten_.push_back(std::exchange(original_[variable], fact));
        if (last_writes_[variable] == step && !endings_[monitor_.rival(fact)]) return false;
      }
      apart += differences(effects);
      if (apart == 0) return true;
    }
    return monitor_.unmet_goals() == 0;
  }

  bool try_without(std::size_t first) {
    const std::size_t mark = monitor_.mark();
    skipped_.clear();
    const bool needless = is_needless(first);
    monitor_.rewind(mark);
    for (; !overwritten_.empty(); overwritten_.pop_back()) {
      original_[problem_.formula.variable_of(overwritten_.back())] = overwritten_.back();
    }
    if (!needless) return false;
    for (const std::size_t step : skipped_) plan_[step] = kNone;
    return true;
  }

  Monitor& monitor_;
  const Problem& problem_;
  const std::vector<bool>& endings_;
  Sequence& plan_;
  std::vector<Fact> original_;  // The state with no step left out.
  std::vector<std::size_t> last_writes_;
  std::size_t window_;
  std::vector<std::size_t> skipped_;
  std::vector<Fact> overwritten_;
};

}  // namespace

Sequence trim(Monitor& monitor, const std::vector<bool>& endings, Sequence plan) {
  for (int pass = 0; pass < 3; ++pass) {
    if (!Trimmer(monitor, endings, plan).run()) break;
  }
  return plan;
}

}  // namespace interlock::planner
