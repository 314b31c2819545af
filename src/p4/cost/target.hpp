#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "p4/cost/polynomial.hpp"
#include "p4/work.hpp"

namespace interlock::p4 {

inline constexpr std::string_view kDefaultTarget = "paper";

// What bounds the loops and the copies of a packet.
struct Limits {
  std::int64_t packet_bytes = 0, passes = 0, replicas = 0, clones = 0;
  std::int64_t parser_steps = 0, loop_iterations = 0, table_entries = 0;
};

struct Price {
  Polynomial cycles;    // Over the target's constants.
  double accesses = 0;  // To memory. Each costs Target::miss more if it misses the cache.
};

// A machine that runs P4, as docs/p4-targets.md describes it.
struct Target {
  struct Formula {
    std::string text;
    std::string where;
  };

  // `name` is one that Interlock ships, or a file, which is looked for from `folder`. Throws `input` errors.
  static Target load(const std::string& name, const Path& folder = {});

  // Nothing for an extern that has no price.
  std::optional<Price> price(const Work& work) const;
  double cycles(const Polynomial& price) const;

  std::string name;
  std::vector<Path> files;  // That it was read from.
  double clock = 0;
  double cache_miss = 0;
  std::int64_t word_bytes = 0, copy_bytes = 0;
  Limits limits;
  Formula miss_formula;
  Polynomial miss;
  std::map<std::string, double> constants;
  std::vector<std::pair<std::string, Formula>> shorthands;
  std::map<std::string, Formula, std::less<>> operations, externs;
};

}  // namespace interlock::p4
