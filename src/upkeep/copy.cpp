#include "upkeep/copy.hpp"

#include <memory_resource>

#include "base/error.hpp"
#include "store/schema.hpp"

namespace interlock::upkeep {
using namespace store;

Census take_census(Sql& sql) {
  const auto rows_of = [&](const Table& table) {
    return sql.integer(fmt::format("SELECT count(*) FROM {}", table.name));
  };
  return {rows_of(kRecords[0]), rows_of(kRecords[1]), rows_of(kRecords[2]), rows_of(kTasks)};
}

bool holds_work(Sql& sql) {
  return sql.integer(
             "SELECT count(*) WHERE EXISTS (SELECT 1 FROM devices) OR EXISTS (SELECT 1 FROM resources)"
             " OR EXISTS (SELECT 1 FROM tasks WHERE open = 1)") > 0;
}

void copy_table(Sql& from, Sql& to, const Table& table) {
  constexpr std::size_t kBytesAtOnce = 8 << 20;
  if (&table != &kLibraries) to.query(fmt::format("DELETE FROM {}", table.name));
  std::pmr::monotonic_buffer_resource texts;
  Values cells;
  std::size_t bytes = 0;
  from.query(fmt::format("SELECT * FROM {}", table.name), {}, [&](Row row) {
    for (Value cell : row) {
      if (!cell.text.empty()) {
        auto* const kept = static_cast<char*>(texts.allocate(cell.text.size(), 1));
        cell.text = {kept, cell.text.copy(kept, cell.text.size())};
      }
      cells.push_back(cell);
      bytes += sizeof cell + cell.text.size();
    }
    if (bytes < kBytesAtOnce) return;
    to.put(table, cells);
    cells.clear();
    texts.release();
    bytes = 0;
  });
  to.put(table, cells);
}

Census copy_store(Sql& from, Sql& to) {
  for (const Table& table : kRecords) copy_table(from, to, table);
  for (const Table* table : {&kTasks, &kJournal, &kSaved, &kMentions, &kLibraries, &kReceipts, &kSimulated})
    copy_table(from, to, *table);
  if (from.integer("SELECT count(*) FROM versions") > 0) copy_table(from, to, kVersions);
  const Census copied = take_census(to);
  if (copied != take_census(from))
    fail(Error::Kind::unavailable, "{} did not take all the rows of {}", to.name(), from.name());
  return copied;
}

}  // namespace interlock::upkeep
