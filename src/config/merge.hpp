#pragma once

#include <string>
#include <vector>

#include "config/edit.hpp"
#include "config/pushed.hpp"
#include "config/rivals.hpp"

namespace interlock::config {

// Merges a template's lines into a running configuration. It removes only what was pushed before, what lies
// in a section that the template owns, and what a wanted line replaces. Its arguments must outlive it.
class Merge {
 public:
  Merge(const Configuration& running, const Configuration& wanted, Owned owned, const Pushed& pushed,
        const Dialect& dialect);

  const Edit& edit() const { return edit_; }

  // In words, each change made by hand to what Interlock manages, and those of them that the edit undoes.
  const std::vector<std::string>& hand_changes() const { return hand_changes_; }
  const std::vector<std::string>& overwritten() const { return overwritten_; }

  // In words, what of the edit has not taken effect in the configuration that was read back.
  std::vector<std::string> faults(const Configuration& after) const;

  // What is managed once the edit has led to `after`.
  Pushed record(const Configuration& after) const;

  // What is managed if the hand changes are accepted and nothing is sent.
  Pushed adopt() const;

 private:
  bool is_present(const Line& line) const;
  std::string_view rival_of(const Line& line) const;
  bool is_intruder(const Line& line) const;
  void find_hand_changes();

  const Configuration& running_;
  const Pushed& pushed_;
  const Dialect& dialect_;
  Owned owned_;
  std::map<std::string_view, bool> managed_;  // The lines shown for what was pushed, and if ours.
  Rivals rivals_;
  Configuration wanted_;
  Edit edit_;
  std::vector<std::string> hand_changes_;
  std::vector<std::string> overwritten_;
};

}  // namespace interlock::config
