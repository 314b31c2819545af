#include "planner/solver.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "planner/allotment.hpp"
#include "planner/goal_order.hpp"
#include "planner/parts.hpp"
#include "planner/projection.hpp"
#include "planner/reach.hpp"
#include "planner/trim.hpp"

namespace interlock::planner {
namespace {

constexpr std::uint64_t kRoundWork = 1'000'000;
constexpr std::uint64_t kPolishWork = 250'000;

std::size_t fingerprint(const Problem& problem) {
  std::size_t hash = problem.size();
  using Numbers = std::span<const std::uint32_t>;
  for (const Numbers list : {Numbers(problem.initial), Numbers(problem.goals), Numbers(problem.constraints),
                             problem.effects.items(), problem.preconditions.items()}) {
    for (const std::uint32_t number : list) hash = (hash ^ number) * 0x100000001B3;
  }
  return hash;
}

// Whether it is quick to try every move in every state.
bool is_small(const Problem& problem) {
  constexpr std::uint64_t kMostTries = 40'000'000;
  std::uint64_t tries = problem.move_count();
  for (Variable variable = 0; variable < problem.formula.variable_count() && tries <= kMostTries;
       ++variable) {
    tries *= problem.formula.facts(variable).size();
  }
  return tries <= kMostTries;
}

// Whether some constraint's way could be cleared by moving a variable to one of several other values.
bool constrains_a_choice(const Problem& problem) {
  const Formula& formula = problem.formula;
  return std::ranges::any_of(problem.constraints, [&](Node constraint) {
    bool found = false;
    formula.for_each_atom(constraint, [&](Node atom) {
      found = found || formula.facts(formula.variable_of(sfp::fact_of(atom))).size() > 2;
    });
    return found;
  });
}

// A problem that one or more parts come to.
struct Shape {
  Problem problem;
  const Selection* example;
  std::unique_ptr<Solver> solver;
  std::optional<Schedule> schedule;
};

void append(Schedule& whole, const Schedule& part, const Selection& selection) {
  const std::uint32_t offset = whole.moves.size();
  std::vector<std::uint32_t> after;
  for (std::size_t step = 0; step < part.moves.size(); ++step) {
    whole.moves.push_back(selection.moves[part.moves[step]]);
    after.assign(part.after[step].begin(), part.after[step].end());
    for (std::uint32_t& earlier : after) earlier += offset;
    whole.after.push_back(after);
  }
}

// The shapes take turns, so that a hard one does not hide another that is plainly unsolvable.
std::optional<Refutation> solve_shapes(std::deque<Shape>& shapes, Deadline& deadline) {
  std::uint64_t polish = kPolishWork;
  for (std::size_t open = shapes.size(); open > 0;) {
    for (Shape& shape : shapes) {
      if (shape.schedule) continue;
      if (!shape.solver) shape.solver = std::make_unique<Solver>(shape.problem, deadline);
      std::optional<Answer> answer = shape.solver->advance(polish);
      if (!answer) continue;
      if (const auto* refutation = std::get_if<Refutation>(&*answer)) return shape.example->lift(*refutation);
      shape.schedule = std::get<Schedule>(*std::move(answer));
      shape.solver.reset();
      --open;
    }
  }
  return std::nullopt;
}

}  // namespace

Solver::Solver(const Problem& problem, Deadline& deadline)
    : problem_(problem),
      deadline_(deadline),
      monitor_(problem, deadline),
      estimate_(monitor_),
      endings_(possible_endings(monitor_, estimate_)),
      target_(evident_target(monitor_, endings_)) {}

std::optional<Refutation> Solver::aim(bool share_out) {
  const std::size_t changes =
      (100 + 10 * problem_.formula.variable_count() + problem_.goals.size()) * patience_;
  if (share_out) {
    allotted_ = true;
    auto allotment = allot(monitor_, endings_);
    if (auto* refutation = std::get_if<Refutation>(&allotment)) return std::move(*refutation);
    target_ = std::get<Target>(std::move(allotment));
  }
  target_ = settle(monitor_, endings_, std::move(target_), changes, noise());
  return std::nullopt;
}

void Solver::offer(Sequence plan) {
  plan = trim(monitor_, endings_, std::move(plan));
  if (!best_ || plan.size() < best_->size()) best_ = std::move(plan);
}

// Not if each step is the only one to change some variable that has to change, and no move changes two such.
bool Solver::can_be_shorter(const Sequence& plan) const {
  const auto must_change = [&](Fact fact) {
    return !endings_[problem_.initial[problem_.formula.variable_of(fact)]];
  };
  if (std::ranges::count_if(problem_.initial, must_change) != std::ssize(plan)) return true;
  for (Move move = 0; move < problem_.move_count(); ++move) {
    if (std::ranges::count_if(problem_.effects[move], must_change) > 1) return true;
  }
  return false;
}

// Goes on while attempts teach something. Once there is a plan, only while that is cheap.
void Solver::repair_in_turns() {
  constexpr int kMostAttempts = 24;
  constexpr std::uint64_t kCheap = 20 * kRoundWork;
  const std::uint64_t start = deadline_.work();
  Lessons lessons = evident_lessons(monitor_);
  // Where only patience was lacking, the first approach is tried again as it was.
  bool plain = std::exchange(overlong_, false);
  std::vector<Sequence> plans;
  for (int attempt = 0, idle = 0; attempt < kMostAttempts && idle < 3 && plans.size() < 4; ++attempt) {
    const std::size_t known = lessons.size();
    std::mt19937* const randomness = std::exchange(plain, false) ? nullptr : noise();
    const bool sparing = idle == 1 && plans.size() == 1 && constrains_a_choice(problem_);
    Attempt result =
        repair(monitor_, estimate_, target_, {patience_, idle == 1, idle == 2, randomness, sparing}, lessons);
    if (sparing && result.plan && result.plan->size() < plans[0].size())
      return offer(*std::move(result.plan));
    if (lessons.size() == known || result.overlong) ++idle;
    overlong_ = overlong_ || result.overlong;
    failed_goals_ = std::move(result.failed_goals);
    if (result.plan && !can_be_shorter(plans.emplace_back(*std::move(result.plan)))) break;
    if (deadline_.work() - start > (plans.empty() ? 5 * kCheap * patience_ : kCheap)) break;
  }
  std::ranges::stable_sort(plans, {}, &Sequence::size);
  plans.erase(std::unique(plans.begin(), plans.end()), plans.end());
  for (const Sequence& plan : plans) {
    if (plan.size() <= 2 * plans[0].size()) offer(plan);
  }
}

std::optional<Refutation> Solver::refute() {
  constexpr std::size_t kMostGoals = 4;
  if (auto refutation =
          refute_by_reach(problem_, deadline_, (10 * kRoundWork + 10 * problem_.size()) * patience_))
    return refutation;
  if (patience_ > 1) std::ranges::shuffle(failed_goals_, random_);
  for (std::uint32_t goal = 0; failed_goals_.empty(); ++goal) {
    if (!monitor_.holds(problem_.goals[goal])) failed_goals_.push_back(goal);
  }
  failed_goals_.resize(std::min(failed_goals_.size(), kMostGoals));
  const std::uint64_t work = (kRoundWork + 10 * problem_.size()) * patience_ / failed_goals_.size();
  for (const std::uint32_t goal : failed_goals_) {
    if (auto refutation = refute_locally(monitor_, goal, work)) return refutation;
  }
  return std::nullopt;
}

Schedule Solver::finish(std::uint64_t& polish) {
  if (can_be_shorter(*best_) && problem_.size() * best_->size() < polish) {
    const std::uint64_t start = deadline_.work();
    Search shortest(problem_, deadline_, Search::Order::breadth_first);
    if (shortest.run(polish) == Search::Outcome::found) offer(shortest.plan());
    polish -= std::min(polish, deadline_.work() - start);
  }
  return schedule(monitor_, *best_);
}

std::optional<Answer> Solver::advance(std::uint64_t& polish) {
  const std::uint64_t start = deadline_.work();
  aim(false);
  if (target_.sound || allotted_) repair_in_turns();
  if (!best_ && !allotted_) {
    if (auto refutation = aim(true)) return *std::move(refutation);
    repair_in_turns();
  }
  if (!best_) {
    const std::uint64_t spent_in_vain = deadline_.work() - start;
    if (auto refutation = refute()) return *std::move(refutation);
    const bool small = is_small(problem_);
    if (!search_)
      search_.emplace(problem_, deadline_, small ? Search::Order::breadth_first : Search::Order::best_first);
    const Search::Outcome outcome = search_->run(
        std::max(spent_in_vain, ((small ? 100 : 2) * kRoundWork + 10 * problem_.size()) * patience_));
    if (outcome == Search::Outcome::exhausted) return search_->refutation();
    if (outcome == Search::Outcome::found) offer(search_->plan());
  }
  if (best_) return finish(polish);
  patience_ = std::min<std::size_t>(2 * patience_, 1 << 16);
  if (target_.sound && target_.favoured.empty() && !overlong_)
    target_ = {problem_.initial};  // It may be out of reach.
  return std::nullopt;
}

Answer solve_problem(const Problem& problem, Deadline& deadline) {
  std::vector<Selection> parts = independent_parts(problem);
  Extractor extractor(problem);
  std::deque<Shape> shapes;
  std::unordered_multimap<std::size_t, const Shape*> by_fingerprint;
  std::vector<const Shape*> shape_of;
  for (Selection& part : parts) {
    Problem extracted = extractor.extract(part);
    deadline.spend(extracted.size());
    const std::size_t hash = fingerprint(extracted);
    const auto [first, last] = by_fingerprint.equal_range(hash);
    auto same =
        std::find_if(first, last, [&](const auto& entry) { return entry.second->problem == extracted; });
    if (same == last)
      same = by_fingerprint.emplace(hash, &shapes.emplace_back(Shape{std::move(extracted), &part}));
    shape_of.push_back(same->second);
  }
  if (auto refutation = solve_shapes(shapes, deadline)) return *std::move(refutation);
  Schedule whole;
  for (std::size_t part = 0; part < parts.size(); ++part)
    append(whole, *shape_of[part]->schedule, parts[part]);
  return whole;
}

}  // namespace interlock::planner
