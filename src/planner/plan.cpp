#include "planner/plan.hpp"

#include <pthread.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <unordered_set>

#include "base/error.hpp"
#include "planner/ratchet.hpp"
#include "planner/recovery.hpp"
#include "planner/task.hpp"

namespace interlock::planner {
namespace {

Plan workflow(const Task& task, const Schedule& schedule) {
  const std::vector<std::uint32_t> waves = schedule.waves();
  std::vector<std::uint32_t> order(waves.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t step) { return waves[step]; });

  Plan plan;
  std::vector<std::uint32_t> numbers(order.size());
  for (const std::uint32_t step : order) {
    numbers[step] = plan.steps.size();
    const std::uint32_t use = task.uses[schedule.moves[step]];
    const std::span<const Object> bindings = task.candidates.bindings[use];
    Plan::Step& added = plan.steps.emplace_back(
        Plan::Step{task.candidates.actions[use], {bindings.begin(), bindings.end()}, {}, waves[step]});
    for (const std::uint32_t earlier : schedule.after[step]) added.after.push_back(numbers[earlier]);
    std::ranges::sort(added.after);
  }
  return plan;
}

Plan blame(const Task& task, const Refutation& refutation) {
  Plan plan = {.status = Plan::Status::unsolvable, .reason = refutation.reason};
  for (const Variable variable : refutation.variables)
    plan.objects.push_back(task.attributes[variable].first);
  std::unordered_set<const sfp::Statement*> cited;
  for (const std::uint32_t requirement : refutation.requirements) {
    const Task::Source& source = task.sources[requirement];
    plan.objects.push_back(source.subject);
    if (!cited.insert(source.statement).second) continue;
    plan.culprits.push_back(
        {task.problem.is_goal(requirement), source.constraint->name, source.statement->place});
    if (!refutation.variables.empty()) continue;
    sfp::for_each_term(*source.statement, [&](const sfp::Term& term) {
      if (!term.is_path() || term.slot != sfp::kUnbound) return;
      const Value first = task.model.get(sfp::Model::kTop, term.path[0]);
      if (sfp::is_object(first)) plan.objects.push_back(sfp::object_of(first));
    });
  }
  std::erase(plan.objects, sfp::Model::kTop);
  std::ranges::sort(plan.objects);
  plan.objects.erase(std::unique(plan.objects.begin(), plan.objects.end()), plan.objects.end());
  return plan;
}

Answer answer(const Problem& problem, const Options& options, Deadline& deadline) {
  Refutation hopeless = {"no action can make this true"};
  Refutation broken = {"a constraint is broken already; use --recover to plan from here"};
  for (std::uint32_t index = 0; index < problem.requirement_count(); ++index) {
    const Node node = problem.requirement(index);
    if (node == sfp::kFalse) hopeless.requirements.push_back(index);
    if (problem.is_goal(index) || problem.holds_initially(node)) continue;
    broken.requirements.push_back(index);
    problem.formula.for_each_atom(node, [&](Node atom) {
      if (!problem.holds_initially(atom))
        broken.variables.push_back(problem.formula.variable_of(sfp::fact_of(atom)));
    });
  }
  if (!hopeless.requirements.empty()) return hopeless;
  if (broken.requirements.empty()) return solve_problem(problem, deadline);
  return options.recover ? solve_from_broken(problem, deadline) : broken;
}

// For a task that has no plan under strict caution. The steps are checked in one order, so they must keep to
// it.
Plan try_leniently(const sfp::Model& model, const Options& options, std::size_t width, Deadline& deadline) {
  const Task task(model, width, deadline, Task::Caution::lenient);
  const Answer found = answer(task.problem, options, deadline);
  if (const auto* refutation = std::get_if<Refutation>(&found)) return blame(task, *refutation);
  Schedule chain = {std::get<Schedule>(found).moves};
  if (worsens_a_topology(task, chain.moves, deadline))
    throw GaveUp{"the steps that were found would make a broken rule on the topology worse"};
  for (std::uint32_t step = 0; step < chain.moves.size(); ++step)
    chain.after.push_back(std::vector<std::uint32_t>(step == 0 ? 0 : 1, step - 1));
  return workflow(task, chain);
}

// Nothing if the task is too large to take whole at first, or if its shortlists give no plan.
std::optional<Plan> try_width(const sfp::Model& model, const Options& options, std::size_t width,
                              Deadline& deadline) {
  constexpr std::uint64_t kShortlistWork = 100'000'000;
  try {
    const Task task(model, width, deadline);
    deadline.allow_any();
    if (!task.candidates.complete) deadline.allow(kShortlistWork);
    const Answer found = answer(task.problem, options, deadline);
    if (const auto* schedule = std::get_if<Schedule>(&found)) return workflow(task, *schedule);
    if (!task.candidates.complete) return std::nullopt;
    if (!task.broken_topologies.empty()) return try_leniently(model, options, width, deadline);
    return blame(task, std::get<Refutation>(found));
  } catch (const Overrun&) {
    return std::nullopt;
  }
}

Plan solve_here(const sfp::Model& model, const Options& options) {
  constexpr std::uint64_t kSmallTask = 5'000'000;
  try {
    Deadline deadline{std::chrono::duration<double>(options.time_limit)};
    deadline.allow(kSmallTask);
    for (const std::size_t width : {0, 1, 4}) {
      if (std::optional<Plan> plan = try_width(model, options, width, deadline)) return *std::move(plan);
      deadline.allow_any();
    }
    return *try_width(model, options, 0, deadline);
  } catch (const GaveUp& gave_up) {
    return {.status = Plan::Status::unknown, .reason = gave_up.reason};
  } catch (const std::bad_alloc&) {
    return {.status = Plan::Status::unknown, .reason = "memory ran out"};
  }
}

}  // namespace

// The fast search recurses once for each link of a chain of needs, so it gets a thread with a deep stack.
Plan solve(const sfp::Model& model, const Options& options) {
  constexpr std::size_t kStackSize = std::size_t{512} << 20;
  if (model.objects().size() == 1 && model.program().goals.empty())
    reject("the task has no objects and no goal");
  using Work = std::packaged_task<Plan()>;
  Work work([&] { return solve_here(model, options); });
  const auto run = [](void* given) -> void* { return (*static_cast<Work*>(given))(), nullptr; };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_t thread = {};
  errno = pthread_create(&thread, &attributes, run, &work);
  pthread_attr_destroy(&attributes);
  if (errno != 0) fail_system("starting the planner");
  pthread_join(thread, nullptr);
  return work.get_future().get();
}

}  // namespace interlock::planner
