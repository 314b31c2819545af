#pragma once

#include <array>
#include <compare>
#include <optional>

#include "p4/design.hpp"

// The terms in which both the cost analysis and the interpreter say what a packet takes.
namespace interlock::p4 {

enum class Operation : std::uint8_t {
  packet,
  replica,
  call,
  branch,
  assign,
  arithmetic,
  multiply,
  divide,
  compare,
  validity,
  shift_stack,
  extract,
  lookahead,
  advance,
  verify,
  select,
  select_case,
  value_set,
  emit,
  table_keyless,
  table_exact,
  table_lpm,
  table_ternary,
  table_range,
  table_selector,
  external
};

// As a target spells them. An extern goes by its own name.
inline constexpr auto kOperationNames = std::to_array<std::string_view>(
    {"packet",    "replica",       "call",        "branch",        "assign",  "arithmetic",    "multiply",
     "divide",    "compare",       "validity",    "shift_stack",   "extract", "lookahead",     "advance",
     "verify",    "select",        "select_case", "value_set",     "emit",    "table_keyless", "table_exact",
     "table_lpm", "table_ternary", "table_range", "table_selector"});

// One operation, with all that its price may depend on.
struct Work {
  std::string name() const;
  auto operator<=>(const Work&) const = default;

  Operation operation;
  std::int64_t bits = 0;
  std::int64_t entries = 0;  // Zero for a table that does not state its size.
  const Decl* method = nullptr;
};

// A place where packets go different ways. Its arms are numbered.
struct Fork {
  auto operator<=>(const Fork&) const = default;

  const Instance* instance;
  const void* node;  // Of the syntax tree.
  std::size_t index = 0;
};

// The arms of a condition; and of a parser's step, which holds unless it fails.
enum : std::size_t { kHolds, kFails };

// The architecture's forks. The arms of those that make copies are the numbers of copies.
inline constexpr Fork kIngressFate{nullptr, nullptr, 0}, kEgressFate{nullptr, nullptr, 1};
inline constexpr Fork kReplicas{nullptr, nullptr, 2};
inline constexpr Fork kIngressClones{nullptr, nullptr, 3}, kEgressClones{nullptr, nullptr, 4};
enum Fate : std::size_t { kForward, kDrop, kRepeat, kMulticast };

// The arms of a table with n actions: a hit for each, then a miss for each, then a miss that runs none.
constexpr std::size_t miss_arm(std::size_t actions, std::size_t action) { return actions + action; }

Operation operation_of(Op op);

// The search that a table makes, and the choice among an action selector's members that follows a hit.
struct Lookup {
  Work search;
  std::optional<Work> selection;
};

Lookup lookup_of(const Table& table, const Design& design, const Frame& frame);

// A call to an extern, whose size is that of the data that it is given and returns.
Work work_of_extern(const Expr& call, const Design& design, const Frame& frame);

}  // namespace interlock::p4
