#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "region/character.hpp"

namespace interlock::region {

// A deterministic automaton over characters. It starts in state 0, and each edge leads on to some name.
class Automaton {
 public:
  using State = std::uint32_t;
  static constexpr State kDead = std::numeric_limits<State>::max();

  struct Edge {
    Range range;
    State target = 0;
  };

  // The trie of `names`, which must be distinct.
  static Automaton of_names(const std::vector<std::string>& names);

  // States are added in order, each followed by its edges in order of character.
  void add_state(bool accepting);
  void add_edge(Range range, State target);

  std::size_t size() const { return states_.size(); }
  bool accepting(State state) const { return states_[state].accepting; }

  std::span<const Edge> edges(State state) const {
    return {edges_.data() + states_[state].first_edge, states_[state].edge_count};
  }

  // True only if every name that reaches the state is accepted, however it goes on.
  bool accepts_all(State state) const {
    const auto out = edges(state);
    return accepting(state) && out.size() == 1 && out[0].target == state && out[0].range.low == 0 &&
           out[0].range.high == kLastCharacter;
  }

  State step(State state, char32_t character) const {
    for (const Edge& edge : edges(state)) {
      if (character <= edge.range.high) return character >= edge.range.low ? edge.target : kDead;
    }
    return kDead;
  }

  bool accepts(std::string_view text, State state = 0, Direction direction = Direction::forward) const {
    while (!text.empty() && state != kDead) state = step(state, take_character(text, direction));
    return state != kDead && accepting(state);
  }

 private:
  struct Row {
    std::uint32_t first_edge = 0;
    std::uint32_t edge_count = 0;
    bool accepting = false;
  };

  std::vector<Row> states_;
  std::vector<Edge> edges_;
};

}  // namespace interlock::region
