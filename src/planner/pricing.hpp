#pragma once

#include <random>
#include <vector>

#include "planner/support.hpp"
#include "planner/target.hpp"

namespace interlock::planner {

// What the repair search believes about its options, from the state and from what it is in the middle of.
class Pricing : public Prices {
 public:
  // The moves that would make an atom true, cheapest first. The state must be the same at each call of
  // next().
  class Options {
   public:
    Options(Pricing& pricing, Node atom);

    // The move and its price, or kNone.
    std::pair<Move, Cost> next(bool price_sole_option = false);

   private:
    // A price is worked out in stages, each only if the move is still the cheapest.
    enum class Stage { glanced, estimated, tried };
    struct Option {
      Cost cost;
      Move move;
      Stage stage;
      auto operator<=>(const Option&) const = default;
    };

    Pricing& pricing_;
    std::vector<Option> heap_;
  };

  Pricing(Monitor& monitor, Estimate& estimate, const Target& target, std::mt19937* noise);

  bool is_true(Node atom) const override;
  Cost bound(Node atom) override;
  Cost price(Node atom) override { return Options(*this, atom).next(true).second; }

  // Whether an atom is not to be worked for now: it is being worked for already, or has failed.
  bool is_barred(Node atom) const { return bars[atom] > 0 || failed_in[atom] == version; }

  std::span<const Fact> assumed;          // Effects of the move that is being prepared for.
  std::vector<std::uint32_t> bars;        // By atom.
  std::vector<std::uint32_t> holds;       // By atom: it is wanted true, so it is dear to undo.
  std::vector<std::uint32_t> failed_in;   // By atom: a version.
  std::vector<std::uint32_t> changed_at;  // By variable: a step's number. Older changes are undone first.
  std::uint32_t version = 1;              // Names the plan so far.

 private:
  template <typename Visit>
  void for_each_achiever(Node atom, const Visit& visit) const;
  Fact assumption(Node atom) const;
  Cost rough_price(Move move);
  Cost side_effects(Move move) const;
  Cost further_steps(Move move);
  Cost harm(Move move);

  Monitor& monitor_;
  Estimate& estimate_;
  const Target& target_;
  std::vector<std::uint32_t> distances_;
  std::uint64_t salt_;
};

}  // namespace interlock::planner
