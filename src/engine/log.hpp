#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/text.hpp"
#include "engine/requests.hpp"
#include "engine/step.hpp"
#include "store/store.hpp"

namespace interlock::engine {

// What a task has locked and done. Each call that changes it also encodes a journal row, which waits in
// unwritten() until the store has it; replaying the rows gives the same log.
class Log {
 public:
  using Indexes = std::span<const std::size_t>;

  explicit Log(TaskId task) : task_(task) {}

  // Rows must come in order. One that was replayed already is passed over.
  void replay(const store::JournalRow& row);

  // Whether replaying `row` could matter to the history of `device`.
  static bool may_concern(const store::JournalRow& row, std::string_view device);

  void add_locking(Locking locking);

  // Returns the step's index. It has no changes yet, and its attempts all have the same outcome.
  std::size_t add_step(Step step);

  void add_changes(std::size_t step, std::vector<network::Change> changes);
  void set_stage(std::size_t step, Step::Stage stage);

  // The caller fills in an attempt, then records it with start() or finish().
  Attempt& attempt(std::size_t step, std::size_t index) { return steps_[step].attempts[index]; }

  // Records the intent to write, with what was saved. The outcome is `unknown` until finish().
  void start(std::size_t step, Indexes attempts);
  void finish(std::size_t step, Indexes attempts);

  // Each takes back the call just made, because the store refused its row.
  void retract_start(std::size_t step, Indexes attempts);
  void retract_decision(std::size_t step);
  void retract_step();

  const std::deque<store::JournalRow>& unwritten() const { return unwritten_; }
  std::size_t unwritten_bytes() const { return unwritten_bytes_; }
  void forget_unwritten();

  const std::deque<Step>& steps() const { return steps_; }
  const std::vector<Locking>& lockings() const { return lockings_; }

  // All that were granted, or that were asked for.
  std::vector<lock::Claim> claims(bool granted_only = true) const;

  // Whether any intent was recorded, and whether any device may have changed.
  bool started_any() const;
  bool touched_any() const;

  // The devices that the task wrote to, in the store or for real, in byte order.
  Names written() const;

  // The devices of steps with the given role.
  TextSet devices_in(Step::Role role) const;

 private:
  void add_row(std::string entry, std::string saved = {});

  TaskId task_;
  std::deque<Step> steps_;
  std::vector<Locking> lockings_;
  std::deque<store::JournalRow> unwritten_;
  std::size_t unwritten_bytes_ = 0;
  std::int64_t next_sequence_ = 0;
};

}  // namespace interlock::engine
