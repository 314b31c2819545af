#pragma once

#include "engine/engine.hpp"
#include "tests/simulation/disk.hpp"
#include "tests/simulation/fleet.hpp"
#include "tests/support/manual_loop.hpp"

namespace interlock::simulation {

// All that one history's actors share. Actors are coroutines of the engine, so they die when it crashes, as
// the requests of clients do.
struct World {
  World(std::uint64_t seed, Counts& counts, bool traced) : dice(seed), chronicle(loop, counts, traced) {}

  Async<> sleep(Duration delay);

  // A number that nothing else in the history has.
  std::string fresh_value() { return std::to_string(++last_value); }

  testing::ManualLoop loop;
  Dice dice;
  Chronicle chronicle;
  Weather weather;
  Rules rules = {dice.one_in(2), dice.one_in(4), dice.one_in(3)};
  bool overrides = dice.one_in(20);  // Whether people ever override the rules.
  Contents contents;
  Units units;
  Checker checker{chronicle, contents, units, rules};
  Disk disk{loop, dice, weather, chronicle, checker, contents};
  Fleet fleet{loop, dice, weather, chronicle, checker, units};
  engine::Caller caller;
  engine::Engine* engine = nullptr;  // Of the server that is up.
  int last_value = 0;
};

// Stores the first devices and links.
void populate(World& world);

// The rules in SFp.
std::string text_of(const Rules& rules);

// The workspace's functions, in one of two editions.
std::shared_ptr<const device::Library> library_edition(bool second);

}  // namespace interlock::simulation
