#pragma once

#include "store/sql.hpp"

namespace interlock::upkeep {

struct Census {
  std::int64_t devices = 0;
  std::int64_t links = 0;
  std::int64_t resources = 0;
  std::int64_t tasks = 0;

  bool operator==(const Census&) const = default;
};

Census take_census(store::Sql& sql);

// Whether it has any record or open task. The history of tasks that left nothing does not count.
bool holds_work(store::Sql& sql);

// These belong in a transaction of `to`, and a snapshot of `from` if anyone may be writing to that. Each
// replaces what `to` held, except that libraries are only added, and versions stay if `from` has none.
// copy_store() leaves out `facts` and `files`, whose meaning depends on where they are.
void copy_table(store::Sql& from, store::Sql& to, const store::Table& table);
Census copy_store(store::Sql& from, store::Sql& to);

}  // namespace interlock::upkeep
