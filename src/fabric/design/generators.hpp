#pragma once

#include <cstdint>

#include "fabric/topology.hpp"

// Each generator gives its routers the customary number of endpoints. For impossible parameters it throws an
// `input` error that names the nearest valid ones.
namespace interlock::fabric {

// Where a Dragonfly group's global port u leads: to the u-th other group, or to the group u + 1 further on.
enum class Arrangement { absolute, relative };

bool is_slim_fly_order(std::int64_t q);

Topology slim_fly(std::int64_t q);
Topology dragonfly(std::int64_t p, Arrangement arrangement = Arrangement::absolute);
Topology hyperx(std::int64_t dimensions, std::int64_t size);
Topology fat_tree(std::int64_t k, double oversubscription = 1);
Topology complete_graph(std::int64_t routers);
Topology xpander(std::int64_t degree, std::int64_t lift, std::uint64_t seed);
Topology jellyfish(std::int64_t routers, std::int64_t degree, std::uint64_t seed);

// The same routers, each with as many links as before, wired at random. A connected topology stays connected.
Topology equivalent_jellyfish(Topology topology, std::uint64_t seed);

// Gives this many endpoints to each router that has any.
void set_concentration(Topology& topology, std::int64_t endpoints);

}  // namespace interlock::fabric
