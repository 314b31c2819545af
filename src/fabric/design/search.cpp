#include "fabric/design/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "fabric/design/generators.hpp"
#include "fabric/quantity.hpp"
#include "interlock/error.hpp"

namespace interlock::fabric {
namespace {

using Count = std::int64_t;

// A family has one parameter here. Its members are sized by formula, and only the chosen ones are built.
struct Member {
  Count endpoints = 0;  // None if the parameter is not valid.
  Count radix = 0;
  std::string arguments;
  std::function<Topology()> build;
};

using Family = std::function<Member(Count)>;

Member slim_fly_member(Count q) {
  if (!is_slim_fly_order(q)) return {};
  const Count degree = q + (q + (q % 4 == 3 ? 1 : 0)) / 2, each = (degree + 1) / 2;
  return {2 * q * q * each, degree + each, fmt::format("slimfly --q {}", q), [=] { return slim_fly(q); }};
}

Member dragonfly_member(Count p) {
  return {(4 * p * p * p + 2 * p) * p, 4 * p - 1, fmt::format("dragonfly --p {}", p),
          [=] { return dragonfly(p); }};
}

Member hyperx_member(Count dimensions, Count size) {
  return {size * size * (dimensions == 3 ? size : 1) * (size - 1), (dimensions + 1) * (size - 1),
          fmt::format("hyperx --dimensions {} --size {}", dimensions, size),
          [=] { return hyperx(dimensions, size); }};
}

Member fat_tree_member(Count oversubscription, Count half) {
  return {2 * half * half * half * oversubscription, half * (oversubscription + 1),
          fmt::format("fattree --k {} --oversubscription {}", 2 * half, oversubscription),
          [=] { return fat_tree(2 * half, oversubscription); }};
}

Member xpander_member(Count degree) {
  if (degree < 3) return {};
  return {degree * (degree + 1) * (degree / 2), degree + degree / 2,
          fmt::format("xpander --degree {}", degree), [=] { return xpander(degree, degree, 1); }};
}

Member complete_member(Count routers) {
  return {routers * (routers - 1), 2 * (routers - 1), fmt::format("complete --routers {}", routers),
          [=] { return complete_graph(routers); }};
}

// A Jellyfish comes in any size. This takes the least even degree at which it needs no more routers than an
// Xpander.
Member jellyfish_member(Count endpoints, Count radix) {
  Count each = 2;
  while (2 * each * (2 * each + 1) * each < endpoints && 3 * (each + 1) <= radix) ++each;
  const Count routers = std::max((endpoints + each - 1) / each, 2 * each + 1);
  return {routers * each, 3 * each, fmt::format("jellyfish --routers {} --degree {}", routers, 2 * each),
          [=] { return jellyfish(routers, 2 * each, 1); }};
}

}  // namespace

std::vector<Candidate> search_designs(std::int64_t endpoints, std::int64_t radix, const Prices& prices) {
  require_within(endpoints, 1, kMaxEndpoints, "the number of endpoints");
  require_within(radix, 2, kMaxPorts, "the radix");
  std::vector<Member> chosen = {jellyfish_member(endpoints, radix)};
  for (const Family& family : std::initializer_list<Family>{
           slim_fly_member, dragonfly_member, std::bind_front(hyperx_member, 2),
           std::bind_front(hyperx_member, 3), xpander_member, std::bind_front(fat_tree_member, 1),
           std::bind_front(fat_tree_member, 2), complete_member}) {
    Member below, above;
    for (Count parameter = 1; above.endpoints < endpoints && above.radix <= radix; ++parameter) {
      if (above.endpoints > 0) below = above;
      above = family(parameter);
    }
    chosen.insert(chosen.end(), {below, above});
  }

  std::vector<Candidate> candidates;
  for (const Member& member : chosen) {
    if (member.endpoints == 0 || member.radix > radix) continue;
    try {
      const Topology topology = member.build();
      candidates.push_back({member.arguments, topology.routers.size(), topology.links.size(),
                            topology.endpoints(), cost_of(topology, prices)});
    } catch (const Error&) {
      continue;  // It is past the limits of size.
    }
  }
  std::ranges::stable_sort(candidates, {}, [&](const Candidate& one) {
    return std::abs(static_cast<Count>(one.endpoints) - endpoints);
  });
  return candidates;
}

}  // namespace interlock::fabric
