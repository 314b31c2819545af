#pragma once

#include <map>
#include <string>
#include <vector>

#include "p4/cost/graph.hpp"
#include "p4/cost/target.hpp"

namespace interlock::p4 {

// What one visit to a parser's state costs, and what it uses up.
struct ParserState {
  struct Exit {
    const Decl* next;  // Null for accept.
    Graph::Term way;
  };

  const Decl* decl;
  std::vector<Exit> exits;
  Graph::Term rejects = Graph::kNever;
  Graph::Term cut_short = Graph::kFree;  // A visit that finds the packet or a stack at its end.

  std::int64_t bits = 0;  // The least that it takes from the packet.
  // Each stack that it extracts into, and its size.
  std::vector<std::pair<std::string, std::int64_t>> pushes;
  bool rewinds = false;  // It may make room in a stack.
};

struct ParserPaths {
  Graph::Term accepts = Graph::kNever, rejects = Graph::kNever;
  bool needs_packet_length = false, needs_step_limit = false;
};

// Joins the states from the first on. A loop is unrolled until a stack is full, or else until the packet is
// used up, or else for the target's number of steps. Visits that have used up the same are one node.
ParserPaths join_states(Graph& graph, const std::vector<ParserState>& states, const Limits& limits);

}  // namespace interlock::p4
