#pragma once

#include <vector>

#include "planner/problem.hpp"

namespace interlock::planner {

// Distinct states, packed into as few bits as their variables need, and numbered as they are added.
class StateSet {
 public:
  // Holds the initial state, as number 0.
  explicit StateSet(const Problem& problem);

  std::uint32_t size() const { return size_; }
  std::size_t words_per_state() const { return width_; }

  // Adds the state that `changes` make of another. False if it is there already.
  bool add(std::uint32_t from, std::span<const Fact> changes);
  void unpack(std::uint32_t state, std::vector<Fact>& facts) const;

 private:
  struct Field {
    std::uint32_t word;
    std::uint32_t shift;
    std::uint64_t mask;
  };

  std::span<const std::uint64_t> words(std::uint32_t state) const {
    return std::span(words_).subspan(state * width_, width_);
  }
  void write_last(std::span<const Fact> facts);
  std::uint32_t& bucket(std::uint32_t state);

  const Formula& formula_;
  std::vector<Field> fields_;
  std::size_t width_ = 1;
  std::uint32_t size_ = 0;
  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> table_;
};

}  // namespace interlock::planner
