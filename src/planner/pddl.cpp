#include "planner/pddl.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "planner/report.hpp"
#include "planner/task.hpp"

namespace interlock::planner {
namespace {

// PDDL names have few characters and no case, so each gets a number as well.
std::string symbol(char prefix, std::size_t number, std::string_view label) {
  std::string text = fmt::format("{}{}-", prefix, number);
  for (const char byte : label) {
    if (std::isalnum(static_cast<unsigned char>(byte)) != 0) {
      text += byte;
    } else if (text.back() != '-') {
      text += '-';
    }
  }
  if (text.back() == '-') text.pop_back();
  return text;
}

class PddlWriter {
 public:
  explicit PddlWriter(const Task& task)
      : task_(task), problem_(task.problem), formula_(problem_.formula), defined_(formula_.gate_count()) {
    facts_.resize(1);
    for (Fact fact = 1; fact < formula_.fact_count(); ++fact) {
      const auto [object, attribute] = task.attributes[formula_.variable_of(fact)];
      const std::string label =
          fmt::format("{} {} {}", task.model.objects()[object].name, task.model.program().spelling(attribute),
                      task.model.json(task.value(fact)));
      predicates_ += "\n  " + facts_.emplace_back("(" + symbol('f', fact, label) + ")");
    }
  }

  Pddl write() {
    std::string actions;
    for (Move move = 0; move < problem_.move_count(); ++move) actions += action(move);
    derive("(safe)", "(and" + list(problem_.constraints) + ")");
    std::string initial;
    for (const Fact fact : std::span(problem_.initial).subspan(1)) initial += "\n  " + facts_[fact];
    const std::string goals = list(problem_.goals);
    return {
        fmt::format(
            "(define (domain interlock)\n(:requirements :adl :derived-predicates)\n(:predicates{})\n{}{})\n",
            predicates_, rules_, actions),
        fmt::format("(define (problem task) (:domain interlock)\n(:init{})\n(:goal (and (safe){})))\n",
                    initial, goals)};
  }

 private:
  std::string derive(const std::string& head, const std::string& body) {
    predicates_ += "\n  " + head;
    rules_ += fmt::format("(:derived {} {})\n", head, body);
    return head;
  }

  std::string list(std::span<const Node> nodes) {
    std::string text;
    for (const Node node : nodes) text += " " + condition(node);
    return text;
  }

  // Counts the inputs one by one: (gN-i-k) says that k of the first i hold.
  std::string counter(Node gate) {
    const std::span<const Node> inputs = formula_.inputs(gate);
    const std::int64_t need = formula_.need(gate);
    const auto name = [&](std::int64_t seen, std::int64_t held) {
      return fmt::format("(g{}-{}-{})", sfp::gate_number(gate), seen, held);
    };
    for (std::int64_t seen = 1; seen <= std::ssize(inputs); ++seen) {
      const std::string input = condition(inputs[seen - 1]);
      for (std::int64_t held = std::max<std::int64_t>(1, need - (std::ssize(inputs) - seen));
           held <= std::min(need, seen); ++held) {
        const std::string with =
            held == 1 ? input : fmt::format("(and {} {})", input, name(seen - 1, held - 1));
        derive(name(seen, held), held == seen ? with : fmt::format("(or {} {})", with, name(seen - 1, held)));
      }
    }
    return name(std::ssize(inputs), need);
  }

  std::string condition(Node node) {
    if (sfp::is_constant(node)) return node == sfp::kTrue ? "(and)" : "(or)";
    if (!sfp::is_gate(node))
      return sfp::is_denial(node) ? "(not " + facts_[sfp::fact_of(node)] + ")" : facts_[sfp::fact_of(node)];
    if (formula_.is_topological(node)) reject("conditions on the topology cannot be written in PDDL");
    std::string& name = defined_[sfp::gate_number(node)];
    if (!name.empty()) return name;
    const bool all = formula_.is_conjunction(node);
    if (!all && formula_.need(node) > 1) return name = counter(node);
    return name = derive(fmt::format("(g{})", sfp::gate_number(node)),
                         fmt::format("({}{})", all ? "and" : "or", list(formula_.inputs(node))));
  }

  std::string action(Move move) {
    const std::span<const Object> bindings = task_.candidates.bindings[task_.uses[move]];
    const std::string step = describe(
        task_.model, {task_.candidates.actions[task_.uses[move]], {bindings.begin(), bindings.end()}});
    std::string effects;
    for (const Fact fact : problem_.effects[move]) {
      for (const Fact other : formula_.facts(formula_.variable_of(fact))) {
        effects += other == fact ? " " + facts_[fact] : " (not " + facts_[other] + ")";
      }
    }
    return fmt::format(
        "; {}\n(:action {} :parameters ()\n  :precondition (and (safe){})\n  :effect (and{}))\n", quote(step),
        symbol('a', move, step), list(problem_.preconditions[move]), effects);
  }

  const Task& task_;
  const Problem& problem_;
  const Formula& formula_;
  std::vector<std::string> facts_;
  std::vector<std::string> defined_;
  std::string predicates_;
  std::string rules_;
};

}  // namespace

Pddl to_pddl(const sfp::Model& model) {
  try {
    Deadline deadline(std::chrono::minutes(10));
    return PddlWriter(Task(model, 0, deadline)).write();
  } catch (const GaveUp& gave_up) {
    reject("the task cannot be exported: {}", gave_up.reason);
  }
}

}  // namespace interlock::planner
