#pragma once

#include <map>
#include <string>

#include "store/store.hpp"

namespace interlock::engine::journal {

// Cuts a journal's rows of changes down before they are decoded, which is most of the cost of reading an
// import.
class Skimmer {
 public:
  // Of each step it keeps the first `most` changes whose keys contain the text.
  Skimmer(std::string containing, std::size_t most) : containing_(std::move(containing)), most_(most) {}

  // Rows must come in order. Those of other types stay as they are.
  void skim(store::JournalRow& row);

  // How many changes of the step with that index contained the text, and were not kept.
  std::size_t left_out(std::size_t step) const;

 private:
  std::string containing_;
  std::size_t most_;
  std::map<std::size_t, std::size_t> matches_;  // By step.
  std::int64_t next_sequence_ = 0;
};

}  // namespace interlock::engine::journal
