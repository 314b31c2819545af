#include "p4/run/machine.hpp"

#include <algorithm>
#include <exception>

#include "p4/limits.hpp"

namespace interlock::p4 {

Machine::Machine(const Design& design, Observer& observer, std::int64_t parser_steps)
    : design_(design),
      observer_(observer),
      parser_steps_(parser_steps),
      extern_names_(design.program().tree.decls.size()),
      variables_(extern_names_.size()),
      running_(extern_names_.size()),
      memories_(design.instances().size()) {
  for (const Instance& instance : design.instances()) {
    enter(instance.scope != nullptr ? Frame{instance.scope, instance.scope->bindings} : Frame());
    if (instance.type->is(Type::Kind::table)) fill_table(instance);
    if (instance.construction == nullptr) continue;
    for (const Argument& argument : instance.construction->arguments) {
      const auto object = instance.named.find(argument.parameter);
      memory(instance).settings.push_back(
          object != instance.named.end() ? Value{static_cast<std::int64_t>(object->second->number)}
          : argument.value->kind == Expr::Kind::call && argument.value->type->is_object()
              ? Value()
              : evaluate(*argument.value));
    }
  }
}

void Machine::enter(const Frame& frame) {
  frame_ = frame;
  if (frame.instance == nullptr) return;
  const std::vector<Value>& settings = memory(*frame.instance).settings;
  for (std::size_t i = 0; i < settings.size(); ++i)
    variables_[frame.instance->construction->arguments[i].parameter->number] = settings[i];
}

void Machine::check_step(const Expr& where, bool holds, std::string_view error) {
  observer_.took({frame_.instance, &where, 1}, holds ? kHolds : kFails);
  if (!holds) stop(error);
}

void Machine::run_body(const Decl& decl) {
  for (const Decl* local : decl.members) declare(*local);
  if (decl.kind == Decl::Kind::parser) return run_states(decl);
  execute(decl.body);
}

Integer Machine::run(const Stage& stage, const std::vector<Value*>& arguments) {
  const Decl& decl = *stage.instance->type->decl;
  temporaries_.clear();
  running_.assign(running_.size(), false);
  running_[decl.number] = true;
  enter({stage.instance, stage.instance->bindings});
  const auto exchange = [&] {
    for (std::size_t i = 0; i < std::min(arguments.size(), decl.parameters.size()); ++i) {
      if (arguments[i] != nullptr) std::swap(*arguments[i], variables_[decl.parameters[i]->number]);
    }
  };
  Integer error;
  observer_.entered(&stage);
  exchange();
  try {
    run_body(decl);
  } catch (const Stop& stopped) {
    error = stopped.error;
  }
  exchange();
  observer_.entered(nullptr);
  return error;
}

// Copies in, runs, and copies out even after an exit. `supplied` are the arguments from a table's entry.
void Machine::invoke(const Expr& call, const std::vector<Value>& supplied) {
  std::vector<Value> values(call.decl->parameters.size());
  std::vector<std::pair<std::size_t, Place>> results;
  for (const auto& [label, value, parameter, type] : call.arguments) {
    const std::size_t index =
        std::ranges::find(call.decl->parameters, parameter) - call.decl->parameters.begin();
    if (writes(parameter->direction) && value->kind != Expr::Kind::any)
      results.emplace_back(index, locate(*value));
    values[index] = parameter->direction == Direction::out ? default_value(design_.concrete(*type, frame_))
                    : parameter->direction == Direction::inout ? load(results.back().second)
                                                               : evaluate(*value);
  }
  std::ranges::copy_backward(supplied, values.end());
  did(Operation::call);
  const Frame caller = frame_;
  const Frame frame = design_.callee_frame(call, caller);
  const Decl& decl = call.builtin == Builtin::apply ? *frame.instance->type->decl : *call.decl;
  // One instance of a control may be given another of the same control, and the two share their variables.
  const bool again = running_[decl.number];
  const std::vector<Value> outer = again ? variables_ : std::vector<Value>();
  running_[decl.number] = true;
  enter(frame);
  const std::size_t count = std::min(values.size(), decl.parameters.size());
  for (std::size_t i = 0; i < count; ++i) std::swap(values[i], variables_[decl.parameters[i]->number]);
  std::optional<Stop> stopped;
  try {
    run_body(decl);
  } catch (const Stop& stop) {
    stopped = stop;
  }
  for (std::size_t i = 0; i < count; ++i) std::swap(values[i], variables_[decl.parameters[i]->number]);
  if (again) std::ranges::copy(outer, variables_.begin());
  running_[decl.number] = again;
  frame_ = caller;
  for (const auto& [index, place] : results) store(place, values[index]);
  if (stopped) throw Stop(*stopped);
}

}  // namespace interlock::p4
