#include "p4/work.hpp"

#include <algorithm>

namespace interlock::p4 {

std::string Work::name() const {
  return method != nullptr ? extern_name(*method)
                           : std::string(kOperationNames[static_cast<std::size_t>(operation)]);
}

Operation operation_of(Op op) {
  if (is_comparison(op)) return Operation::compare;
  if (op == Op::divide || op == Op::modulo) return Operation::divide;
  return op == Op::multiply ? Operation::multiply : Operation::arithmetic;
}

Lookup lookup_of(const Table& table, const Design& design, const Frame& frame) {
  Lookup lookup{{Operation::table_keyless}};
  for (const Table::Key& key : table.keys) {
    const std::string_view match = key.match->text;
    const std::int64_t bits = design.concrete(*key.value->type, frame).max_bits;
    if (match == "selector") {
      lookup.selection =
          Work{Operation::table_selector, bits + (lookup.selection ? lookup.selection->bits : 0)};
      continue;
    }
    // A table is as hard to search as its hardest key. Unknown kinds count as ternary.
    const Operation needed = match == "exact"   ? Operation::table_exact
                             : match == "lpm"   ? Operation::table_lpm
                             : match == "range" ? Operation::table_range
                                                : Operation::table_ternary;
    lookup.search.operation = std::max(lookup.search.operation, needed);
    lookup.search.bits += bits;
  }
  const Table::Property* entries = table.find("entries");
  const Table::Property* size = table.find("size");
  if (entries != nullptr && entries->constant) {
    lookup.search.entries = std::max<std::int64_t>(std::ssize(table.entries), 1);
  } else if (size != nullptr && size->value->constant != nullptr) {
    lookup.search.entries = std::max(size->value->constant->number.clamped(), std::ssize(table.entries));
  }
  return lookup;
}

Work work_of_extern(const Expr& call, const Design& design, const Frame& frame) {
  Work work{.operation = Operation::external,
            .bits = design.concrete(*call.type, frame).max_bits,
            .method = call.decl};
  for (const Argument& argument : call.arguments) {
    const Type& type = design.concrete(*argument.type, frame);
    if (!type.underlying().is(Type::Kind::enumeration)) work.bits += type.max_bits;
  }
  return work;
}

}  // namespace interlock::p4
