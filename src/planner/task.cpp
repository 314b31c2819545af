#include "planner/task.hpp"

#include <algorithm>

#include "planner/ratchet.hpp"
#include "planner/recovery.hpp"
#include "sfp/grounder.hpp"

namespace interlock::planner {
namespace {

using Style = sfp::Grounder::Style;

// Makes a move of each candidate, or several where what it writes depends on the state.
class MoveMaker {
 public:
  MoveMaker(Task& task, sfp::Grounder& grounder, Deadline& deadline)
      : task_(task), formula_(task.problem.formula), grounder_(grounder), deadline_(deadline) {}

  void run() {
    for (candidate_ = 0; candidate_ < task_.candidates.actions.size(); ++candidate_) {
      ground_preconditions();
      needs_.clear();
      if (std::ranges::all_of(conditions_, [&](Node condition) { return require(condition); }))
        choose_effects(0);
    }
  }

 private:
  static constexpr std::size_t kFew = 16;

  // A precondition that names none of the arguments that differ from the last candidate's is kept.
  void ground_preconditions() {
    const sfp::Action* action = task_.candidates.actions[candidate_];
    const std::span<const Object> bindings = task_.candidates.bindings[candidate_];
    std::ptrdiff_t same = 0;
    if (action == action_) {
      same = std::ranges::mismatch(bindings, grounder_.bindings).in1 - bindings.begin();
    } else {
      action_ = action;
      levels_.clear();
      for (const sfp::Statement& statement : action->precondition)
        levels_.push_back(last_parameter(*action, statement));
      conditions_.resize(levels_.size());
    }
    grounder_.bindings.assign(bindings.begin(), bindings.end());
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      if (levels_[i] >= same) conditions_[i] = grounder_.condition(action->precondition[i]);
    }
  }

  // Of gates it tries only short lists, such as those of `in`.
  bool contradicts(Node a, Node b) const {
    if (a == b || (sfp::is_gate(a) && sfp::is_gate(b))) return false;
    if (sfp::is_gate(b)) std::swap(a, b);
    if (sfp::is_gate(a)) {
      return !formula_.is_topological(a) && formula_.inputs(a).size() <= kFew &&
             std::ranges::all_of(formula_.inputs(a), [&](Node input) { return contradicts(input, b); });
    }
    if (sfp::is_denial(a) || sfp::is_denial(b)) return sfp::fact_of(a) == sfp::fact_of(b);
    return formula_.variable_of(sfp::fact_of(a)) == formula_.variable_of(sfp::fact_of(b));
  }

  // Adds to the move's preconditions. False if they can then never hold.
  bool require(Node node) {
    if (sfp::is_constant(node)) return node == sfp::kTrue;
    if (formula_.is_conjunction(node) && formula_.inputs(node).size() <= kFew) {
      return std::ranges::all_of(formula_.inputs(node), [&](Node input) { return require(input); });
    }
    const auto recent = std::span(needs_).last(std::min(needs_.size(), kFew));
    if (std::ranges::any_of(recent, [&](Node other) { return contradicts(node, other); })) return false;
    if (std::ranges::count(recent, node) == 0) needs_.push_back(node);
    return true;
  }

  // False if the attribute is missing, or would be given two values.
  bool write(Value owner, Name attribute, Value value) {
    const std::uint32_t cell =
        sfp::is_object(owner) ? task_.world.cell(sfp::object_of(owner), attribute) : kNone;
    if (cell == kNone || value == Value::undefined) return false;
    const Variable variable = task_.world.variable(cell);
    if (variable == sfp::kFixed) return true;
    const Fact fact = task_.world.fact(cell, value);
    const auto other =
        std::ranges::find(writes_, variable, [&](Fact written) { return formula_.variable_of(written); });
    if (other != writes_.end()) return *other == fact;
    writes_.push_back(fact);
    return true;
  }

  void choose_effects(std::size_t next) {
    deadline_.spend();
    if (next == action_->postcondition.size()) return add_move();
    const auto& [target, source] = action_->postcondition[next];
    const std::size_t needs = needs_.size();
    const std::size_t writes = writes_.size();
    const std::vector<sfp::Grounder::Case> values = grounder_.cases(source);
    for (const auto& owner : grounder_.cases(target, true)) {
      deadline_.spend(values.size());
      for (const auto& value : values) {
        if (require(owner.when) && require(value.when) &&
            write(owner.value, target.path.back(), value.value)) {
          choose_effects(next + 1);
        }
        needs_.resize(needs);
        writes_.resize(writes);
      }
    }
  }

  void add_move() {
    constexpr std::size_t kLargest = 400'000'000;
    if (std::ranges::all_of(writes_,
                            [&](Fact fact) { return std::ranges::count(needs_, sfp::atom_of(fact)) != 0; }))
      return;
    if (task_.problem.size() > kLargest) throw GaveUp{"the actions have too many cases"};
    task_.problem.preconditions.push_back(needs_);
    task_.problem.effects.push_back(writes_);
    task_.uses.push_back(candidate_);
  }

  Task& task_;
  Formula& formula_;
  sfp::Grounder& grounder_;
  Deadline& deadline_;
  std::uint32_t candidate_ = 0;
  const sfp::Action* action_ = nullptr;
  std::vector<int> levels_;
  std::vector<Node> conditions_;
  std::vector<Node> needs_;
  std::vector<Fact> writes_;
};

// What stays true of a broken clause of a rule so long as no step makes it worse.
Node floor_of(Problem& problem, const sfp::Clause& broken, Task::Caution caution) {
  if (broken.excuse != sfp::kFalse) return sfp::kTrue;
  if (!broken.topology) {
    const auto holds = [&](Node input) { return problem.holds_initially(input); };
    return problem.formula.at_least(std::ranges::count_if(broken.inputs, holds), broken.inputs);
  }
  // Under `connected (A)` other devices may come to be cut off, so long as no more are.
  if (caution == Task::Caution::lenient && broken.topology->demand() == sfp::Topology::Demand::mutual)
    return sfp::kTrue;
  return no_worse(problem, problem.formula.topological(broken.topology, broken.inputs));
}

void add_requirements(Task& task, sfp::Grounder& grounder, const std::vector<sfp::Constraint>& constraints,
                      std::vector<Node>& out, std::vector<sfp::Clause>& broken_rules, Task::Caution caution,
                      Deadline& deadline) {
  const Formula& formula = task.problem.formula;
  for (const sfp::Constraint& constraint : constraints) {
    grounder.for_each_clause(constraint.statement, [&](const sfp::Clause& clause) {
      if (clause.implied && (!constraint.is_rule || task.problem.holds_initially(clause.excuse))) return;
      Node whole = grounder.condition(clause);
      if (constraint.is_rule && !task.problem.holds_initially(whole))
        whole = floor_of(task.problem, broken_rules.emplace_back(clause), caution);
      if (whole == sfp::kTrue) return;
      const Object subject = clause.subjects.empty() ? sfp::Model::kTop : clause.subjects.back();
      for (const Node part :
           formula.is_conjunction(whole) ? formula.inputs(whole) : std::span<const Node>(&whole, 1)) {
        deadline.spend(4);
        out.push_back(part);
        task.sources.push_back({&constraint, clause.statement, subject});
      }
    });
  }
}

}  // namespace

Task::Task(const sfp::Model& model, std::size_t width, Deadline& deadline, Caution caution)
    : model(model), world(model, deadline), candidates(find_candidates(model, world, width, deadline)) {
  attributes = world.add_variables(problem);
  sfp::Grounder grounder(model.program(), world, problem.formula);
  grounder.style = Style::choices;
  MoveMaker(*this, grounder, deadline).run();
  grounder.bindings = {sfp::Model::kTop};
  std::vector<sfp::Clause> broken_rules;
  add_requirements(*this, grounder, model.program().goals, problem.goals, broken_rules, caution, deadline);
  grounder.style = Style::conditions;
  add_requirements(*this, grounder, model.program().globals, problem.constraints, broken_rules, caution,
                   deadline);
  const auto is_topological = [&](const sfp::Clause& clause) {
    return reads_topology(problem.formula, clause);
  };
  std::ranges::copy_if(broken_rules, std::back_inserter(broken_topologies), is_topological);
  if (caution == Caution::lenient) std::erase_if(broken_rules, is_topological);
  if (!broken_rules.empty()) forbid_worsening(*this, broken_rules, deadline);
}

Value Task::value(Fact fact) const {
  const Variable variable = problem.formula.variable_of(fact);
  const auto [object, attribute] = attributes[variable];
  return world.values(world.cell(object, attribute))[fact - problem.formula.first_fact(variable)];
}

}  // namespace interlock::planner
