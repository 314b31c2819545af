#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "p4/cost/model.hpp"

namespace interlock::p4 {

// What is known or assumed of the packets.
struct Traffic {
  // What the interpreter counted.
  struct Measured {
    std::size_t packets = 0;
    std::size_t outside_bounds = 0;  // Only packets that pass the target's limits can be.
    std::map<std::string, double> operations;
    std::map<std::pair<double, double>, std::size_t> costs;  // Packets, by Model::Cost.
  };

  Conditions conditions;
  std::vector<bool> stated;  // For each of Graph::branches. The others are assumed.
  bool cache_miss_stated = false;
  std::optional<double> frame_bytes;
  std::optional<Measured> measured;
};

// Each branch's usual arms are equally likely, and its rare ones are not taken.
Traffic assumed_traffic(const Model& model);

// Gives the arms with these names their probabilities. The others share what is left as they would by
// default. Throws an `input` error for an unknown arm, or unless the probabilities can add up to one.
void set_branch(Conditions& conditions, const Graph& graph, const Graph::Branch& branch,
                const std::vector<std::pair<std::string, double>>& arms);

// The branches that a user means by a name: in full, without its leading qualifiers, or as FILE:LINE.
std::vector<std::size_t> branches_named(std::string_view name, const Graph& graph, const Source& source);

// Reads a YAML profile. `whole` is the graph of the whole pipeline, for names outside the part that is
// costed.
void read_profile(Traffic& traffic, std::string_view text, std::string_view file, const Graph& graph,
                  const Graph* whole, const Source& source);

}  // namespace interlock::p4
