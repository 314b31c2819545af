#pragma once

#include <deque>
#include <string>
#include <vector>

#include "region/automaton.hpp"
#include "region/name_index.hpp"

namespace interlock::region {

// A trie that grows only where it is searched. Names lie unsorted in a leaf until a search arrives and finds
// too many, so loading costs nothing and a change never calls for a rebuild.
class NameTrie {
 public:
  // `names` is by id, and must hold each name for as long as the trie holds its id.
  NameTrie(const std::deque<std::string>& names, Direction direction)
      : names_(names), direction_(direction) {}

  void insert(NameId id);
  void erase(NameId id);

  // Finds the names that an automaton for the trie's direction accepts, a little at a time.
  class Search {
   public:
    Search(NameTrie& trie, const Automaton& automaton) : trie_(trie), automaton_(automaton) {}

    // Works until it has spent `effort` on names and branches that may not match. True when it is complete.
    bool advance(std::int64_t effort);

    std::vector<NameId> found;

   private:
    struct Visit {
      std::uint32_t node = 0;
      Automaton::State state = 0;
    };

    NameTrie& trie_;
    const Automaton& automaton_;
    std::vector<Visit> pending_ = {{}};
  };

 private:
  struct Branch {
    char32_t character = 0;
    std::uint32_t node = 0;
  };

  struct Node {
    std::vector<NameId> ids;  // In a node with branches, only the name that ends here.
    std::vector<Branch> branches;
    std::size_t depth = 0;  // In bytes.
  };

  std::string_view rest_of(NameId id, const Node& node) const;
  std::uint32_t child_for(std::uint32_t parent, NameId id);
  void split_if_crowded(std::uint32_t node);

  const std::deque<std::string>& names_;
  Direction direction_;
  std::vector<Node> nodes_ = {{}};
};

}  // namespace interlock::region
