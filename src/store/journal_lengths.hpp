#pragma once

#include <unordered_map>

#include "store/sql.hpp"
#include "store/store.hpp"

namespace interlock::store {

// How many rows have been written to the journal of each open task. A task's row records that, so that a
// check can tell when one has gone: sequence numbers may have gaps, and could not show the loss of the last.
class JournalLengths {
 public:
  explicit JournalLengths(Sql& sql);

  // Call these in the order of a transaction's writes. The second gives the length to record.
  void add(const JournalRow& row);
  std::int64_t add(const TaskRow& row);

  void end_transaction(bool committed);

 private:
  struct Length {
    std::int64_t rows = 0;
    std::int64_t next_sequence = 0;
    bool open = true;
  };

  Length& draft_of(TaskId task);

  std::unordered_map<TaskId, Length> stored_;
  std::unordered_map<TaskId, Length> drafts_;
};

}  // namespace interlock::store
