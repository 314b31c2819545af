#pragma once

#include <vector>

#include "fabric/sim/simulation.hpp"

namespace interlock::fabric {

// Events that are all scheduled the same delay ahead, and so come due in the order in which they were added.
// Nearly every event of a simulation has one of five delays, which is why it needs no priority queue for
// them.
template <typename Event>
class Lane {
 public:
  explicit Lane(Picoseconds delay) : delay_(delay) {}

  Picoseconds delay() const { return delay_; }

  // When the first event is due, or kNever.
  Picoseconds due() const { return due_; }

  std::size_t size() const { return end_ - begin_; }

  // The place of a new event, for the caller to fill.
  Event& push(Picoseconds now) {
    if (size() == mask_) grow();
    Entry& entry = ring_[end_++ & mask_];
    entry.due = now + delay_;
    ring_[end_ & mask_].due = kNever;
    due_ = std::min(due_, entry.due);
    __builtin_prefetch(&ring_[(end_ + kStreamAhead) & mask_], 1);
    return entry.event;
  }

  Event pop() {
    const Event event = ring_[begin_++ & mask_].event;
    due_ = ring_[begin_ & mask_].due;
    __builtin_prefetch(&ring_[(begin_ + kStreamAhead) & mask_]);
    return event;
  }

  Event& operator[](std::size_t place) { return ring_[(begin_ + place) & mask_].event; }

 private:
  static constexpr std::size_t kStreamAhead = 64;

  struct Entry {
    Picoseconds due = kNever;
    Event event{};
  };

  [[gnu::noinline]] void grow() {
    std::vector<Entry> larger(2 * ring_.size());
    for (std::size_t i = begin_; i != end_; ++i) larger[i & (larger.size() - 1)] = ring_[i & mask_];
    ring_ = std::move(larger);
    mask_ = ring_.size() - 1;
  }

  Picoseconds delay_;
  Picoseconds due_ = kNever;
  std::size_t begin_ = 0, end_ = 0, mask_ = 15;
  std::vector<Entry> ring_ = std::vector<Entry>(16);  // The entry at end_ is always due kNever.
};

}  // namespace interlock::fabric
