#include <algorithm>

#include "interlock/error.hpp"
#include "p4/run/machine.hpp"

namespace interlock::p4 {

// extract, lookahead and advance.
Value Machine::read_packet(const Expr& expr, Operation operation) {
  const bool extracts = operation == Operation::extract;
  const Argument* header = extracts ? argument_at(expr, 0) : nullptr;
  const Type& type = design_.concrete(extracts ? *header->type : *expr.type, frame_);
  const Place place = extracts && header->value->kind != Expr::Kind::any
                          ? locate(*header->value)
                          : temporary(default_value(type), type);
  const Argument* size = argument_at(expr, extracts ? 1 : 0);
  const std::int64_t extra = size != nullptr ? evaluate(*size->value).number.clamped() : 0;
  const std::int64_t bits = type.min_bits + extra;
  const std::string_view error = extracts && extra % 8 != 0         ? "ParserInvalidArgument"
                                 : bits > input.left()              ? "PacketTooShort"
                                 : extracts && bits > type.max_bits ? "HeaderTooShort"
                                                                    : "";
  check_step(expr, error.empty(), error);
  did(operation, operation == Operation::advance ? 0 : bits);
  observer_.sized({frame_.instance, &expr, 2}, bits);
  BitReader(input).read(*place.value, type, extra);
  if (operation == Operation::lookahead) return *place.value;
  input.skip(bits);
  store(place, *place.value);
  if (place.next_of != nullptr) place.next_of->number = place.next_of->number + 1;
  return {};
}

void Machine::emit(const Expr& call, const Value& value, const Type& type, std::size_t& header) {
  if (!type.is(Type::Kind::header)) {
    for (std::size_t i = 0; i < value.parts.size(); ++i) emit(call, value.parts[i], type.part(i), header);
    return;
  }
  const std::size_t index = 2 * ++header + 1;
  did(Operation::validity);
  observer_.took({frame_.instance, &call, index}, value.number ? kHolds : kFails);
  if (!value.number) return;
  const std::int64_t before = output.size();
  output.append(value, type);
  did(Operation::emit, output.size() - before);
  observer_.sized({frame_.instance, &call, index + 1}, output.size() - before);
}

Value Machine::extern_call(const Expr& expr) {
  std::string& name = extern_names_[expr.decl->number];
  if (name.empty()) name = extern_name(*expr.decl);
  if (name == "packet_in.extract") return read_packet(expr, Operation::extract);
  if (name == "packet_in.lookahead") return read_packet(expr, Operation::lookahead);
  if (name == "packet_in.advance") return read_packet(expr, Operation::advance);
  if (std::size_t header = 0; name == "packet_out.emit" && !expr.arguments.empty()) {
    const Place place = locate(*expr.arguments[0].value);
    emit(expr, *place.value, *place.type, header);
    return {};
  }
  const auto function = externs_.find(name);
  const Source& source = design_.program().source;
  if (function == externs_.end() && name != "verify")
    source.reject(expr.at, "the interpreter has no extern {}", name);

  const std::vector<Decl*>& parameters = expr.decl->parameters;
  ExternCall call{nullptr, std::vector<Value>(parameters.size()), std::vector<const Type*>(parameters.size()),
                  &type_of(expr)};
  if (expr.decl->owner != nullptr && !name.starts_with("packet_")) {
    const Expr& receiver = *expr.operands[0]->operands[0];
    if (receiver.kind != Expr::Kind::name)
      source.reject(expr.at, "the interpreter needs an extern to be called by its name");
    call.object = &design_.instances()[evaluate(receiver).number.clamped()];
  }
  std::vector<std::pair<std::size_t, Place>> results;
  for (const Argument& argument : expr.arguments) {
    const std::size_t index = std::ranges::find(parameters, argument.parameter) - parameters.begin();
    call.types[index] = &design_.concrete(*argument.type, frame_);
    if (argument.value->kind == Expr::Kind::any) continue;
    const Place place = locate(*argument.value);
    call.values[index] = load(place);
    if (writes(argument.parameter->direction)) results.emplace_back(index, place);
  }
  if (function == externs_.end()) {
    did(Operation::verify);
    observer_.took({frame_.instance, &expr, 1}, call.number(0) ? kHolds : kFails);
    return call.number(0) ? Value() : throw Stop{call.number(1)};
  }
  Work work = work_of_extern(expr, design_, frame_);
  if (name.ends_with("_with_payload"))
    observer_.sized({frame_.instance, &expr, 2}, work.bits += input.left());
  observer_.did(work);
  try {
    function->second(call);
  } catch (const std::exception& error) {
    source.reject(expr.at, "{}", error.what());
  }
  for (const auto& [index, place] : results) store(place, converted(call.values[index], *call.types[index]));
  return converted(std::move(call.result), *call.result_type);
}

}  // namespace interlock::p4
