#pragma once

#include <vector>

#include "fabric/sim/simulation.hpp"

namespace interlock::fabric {

// Events that are all scheduled the same delay ahead, and so come due in the order in which they were added.
// Nearly every event of a simulation has one of five delays, which is why it needs no priority queue for them.
template <typename Event>
class Lane {
 public:
  explicit Lane(Picoseconds delay) : delay_(delay) {}

  Picoseconds delay() const { return delay_; }

  // When the first event is due, or kNever.
  Picoseconds due() const { return due_; }

  void push(Picoseconds now, const Event& event) {
    if (end_ - begin_ == mask_) grow();
    ring_[end_++ & mask_] = {now + delay_, event};
    ring_[end_ & mask_].due = kNever;
    due_ = std::min(due_, now + delay_);
  }

  Event pop() {
    const Event event = ring_[begin_++ & mask_].event;
    due_ = ring_[begin_ & mask_].due;
    return event;
  }

  // For prefetching: the event that is a few places behind the first, or else a stale or blank one.
  const Event& upcoming() const { return ring_[(begin_ + 6) & mask_].event; }

 private:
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
