#include "store/journal_lengths.hpp"

#include <algorithm>
#include <utility>

namespace interlock::store {

// A running task may have more rows than were recorded, and a damaged one fewer.
JournalLengths::JournalLengths(Sql& sql) {
  sql.query(
      "SELECT id, entries, (SELECT count(*) FROM journal WHERE task = id),"
      " (SELECT max(sequence) + 1 FROM journal WHERE task = id) FROM tasks WHERE open = 1",
      {},
      [&](Row row) { stored_[row[0].integer] = {std::max(row[1].integer, row[2].integer), row[3].integer}; });
}

void JournalLengths::add(const JournalRow& row) {
  Length& length = draft_of(row.task);
  if (row.sequence < length.next_sequence) return;
  ++length.rows;
  length.next_sequence = row.sequence + 1;
}

std::int64_t JournalLengths::add(const TaskRow& row) {
  Length& length = draft_of(row.id);
  length.open = row.open;
  return length.rows;
}

void JournalLengths::end_transaction(bool committed) {
  const auto drafts = std::exchange(drafts_, {});
  if (!committed) return;
  for (const auto& [task, length] : drafts) {
    if (length.open) {
      stored_[task] = length;
    } else {
      stored_.erase(task);
    }
  }
}

JournalLengths::Length& JournalLengths::draft_of(TaskId task) {
  const auto stored = stored_.find(task);
  return drafts_.try_emplace(task, stored == stored_.end() ? Length() : stored->second).first->second;
}

}  // namespace interlock::store
