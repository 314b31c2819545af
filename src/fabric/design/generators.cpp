#include "fabric/design/generators.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"
#include "fabric/design/galois_field.hpp"
#include "fabric/quantity.hpp"
#include "fabric/random.hpp"

namespace interlock::fabric {
namespace {

// Names are padded, so that they sort in the order of their numbers.
void add_routers(Topology& topology, std::string_view prefix, Id count, Id endpoints,
                 const std::string& role = "") {
  const std::size_t width = std::to_string(count - 1).size();
  for (Id i = 0; i < count; ++i)
    topology.routers.push_back({fmt::format("{}{:0{}}", prefix, i, width), endpoints, role});
}

Topology regular_routers(double count, double degree, double endpoints) {
  check_size(count, count * degree / 2, count * endpoints);
  Topology topology;
  add_routers(topology, "r", static_cast<Id>(count), static_cast<Id>(endpoints));
  return topology;
}

void put_in_rack(Topology& topology, Id router, Id rack) {
  topology.routers[router].rack = "rack" + std::to_string(rack);
}

Topology finished(Topology topology) {
  topology.name_ports();
  return topology;
}

// Two routers of one column of a Slim Fly's `side` are joined if they differ by one of these.
std::vector<int> slim_fly_differences(const GaloisField& field, int q, int side) {
  std::vector<int> differences;
  const int count = (q + (q % 4 == 3 ? 1 : 0)) / 2;
  for (int i = 0; i < count; ++i) {
    const bool shifted = q % 4 == 3 && i >= count / 2;
    differences.push_back(field.power(2 * i + side - (shifted ? 1 : 0)));
  }
  return differences;
}

}  // namespace

bool is_slim_fly_order(std::int64_t q) { return q >= 3 && prime_base(q) != 0; }

Topology slim_fly(std::int64_t q) {
  constexpr int kLargest = 109;  // Within kMaxLinks.
  require_within(q, 3, kLargest, "q");
  if (!is_slim_fly_order(q)) {
    std::int64_t below = q, above = q;
    while (!is_slim_fly_order(below)) --below;
    while (!is_slim_fly_order(above)) ++above;
    reject(
        "a Slim Fly needs a prime power for q, which {} is not; the nearest valid values are {} ({} routers) "
        "and {} ({} routers)",
        q, below, 2 * below * below, above, 2 * above * above);
  }
  const int order = static_cast<int>(q);
  const GaloisField field(order);
  const int degree = order + static_cast<int>(slim_fly_differences(field, order, 0).size());
  Topology topology = regular_routers(2 * order * order, degree, std::ceil(degree / 2.0));
  const auto id = [&](int side, int column, int row) {
    return static_cast<Id>((side * order + column) * order + row);
  };
  for (int side = 0; side < 2; ++side) {
    const std::vector<int> differences = slim_fly_differences(field, order, side);
    for (int place = 0; place < order * order; ++place) {
      const int column = place / order, row = place % order;
      put_in_rack(topology, id(side, column, row), column);
      for (const int difference : differences) {
        const int other = field.add(row, difference);
        if (row < other) topology.links.push_back({id(side, column, row), id(side, column, other)});
      }
      for (int x = 0; x < order && side == 1; ++x) {
        topology.links.push_back({id(0, x, field.add(field.multiply(column, x), row)), id(1, column, row)});
      }
    }
  }
  return finished(std::move(topology));
}

Topology dragonfly(std::int64_t p, Arrangement arrangement) {
  require_within(p, 1, 23, "p");  // Within kMaxRouters.
  const Id ports = p, size = 2 * ports, groups = size * ports + 1;
  Topology topology = regular_routers(groups * size, 3 * ports - 1, ports);
  const auto gateway = [&](Id from, Id to) {
    const Id absolute = to < from ? to : to - 1;
    return from * size +
           (arrangement == Arrangement::absolute ? absolute : (to + groups - from - 1) % groups) / ports;
  };
  for (Id group = 0; group < groups; ++group) {
    for (Id a = group * size; a < (group + 1) * size; ++a) {
      put_in_rack(topology, a, group);
      for (Id z = a + 1; z < (group + 1) * size; ++z) topology.links.push_back({a, z});
    }
    for (Id other = group + 1; other < groups; ++other)
      topology.links.push_back({gateway(group, other), gateway(other, group)});
  }
  return finished(std::move(topology));
}

Topology hyperx(std::int64_t dimensions, std::int64_t size) {
  require_within(dimensions, 1, 15, "the number of dimensions");
  const auto fits = [&](double side) {
    const double routers = std::pow(side, dimensions);
    return routers <= kMaxRouters && routers * dimensions * (side - 1) / 2 <= kMaxLinks;
  };
  int largest = 2;
  while (fits(largest + 1)) ++largest;
  require_within(size, 2, largest, "the size");
  const Id side = size;
  Topology topology = regular_routers(std::pow(side, dimensions), dimensions * (side - 1), side - 1);
  for (Id a = 0; a < topology.routers.size(); ++a) {
    put_in_rack(topology, a, a / side);
    for (Id stride = 1; stride < topology.routers.size(); stride *= side) {
      for (Id step = 1; a / stride % side + step < side; ++step)
        topology.links.push_back({a, a + step * stride});
    }
  }
  return finished(std::move(topology));
}

Topology fat_tree(std::int64_t k, double oversubscription) {
  require_within(k, 2, 158, "k");  // Within kMaxLinks.
  if (k % 2 != 0)
    reject("a fat tree needs an even k, which {} is not; the nearest valid values are {} and {}", k, k - 1,
           k + 1);
  require_within(oversubscription, 1, 64, "the oversubscription");
  const Id half = k / 2, tier = 2 * half * half;
  const double endpoints = oversubscription * half;
  if (std::abs(endpoints - std::round(endpoints)) > 0.01) {
    reject(
        "that gives each edge router {:g} endpoints; the nearest valid oversubscriptions are {:g} and {:g}",
        endpoints, std::floor(endpoints) / half, std::ceil(endpoints) / half);
  }
  check_size(0, 0, endpoints * tier);
  Topology topology;
  add_routers(topology, "edge", tier, std::lround(endpoints), "edge");
  add_routers(topology, "agg", tier, 0, "aggregation");
  add_routers(topology, "core", half * half, 0, "core");
  for (Id i = 0; i < tier; ++i) {
    const Id pod = i / half;
    put_in_rack(topology, i, pod);
    put_in_rack(topology, tier + i, pod);
    for (Id j = 0; j < half; ++j) topology.links.push_back({i, tier + pod * half + j});
  }
  for (Id i = 0; i < tier; ++i) {
    for (Id j = 0; j < half; ++j) topology.links.push_back({tier + i, 2 * tier + i % half * half + j});
  }
  return finished(std::move(topology));
}

Topology complete_graph(std::int64_t routers) {
  require_within(routers, 2, 2000, "the number of routers");  // Within kMaxLinks.
  Topology topology = hyperx(1, routers);
  for (Router& router : topology.routers) router.rack.clear();
  return topology;
}

Topology xpander(std::int64_t degree, std::int64_t lift, std::uint64_t seed) {
  require_within(degree, 3, 1999, "the degree");
  const std::size_t most_copies = std::min(kMaxRouters, 2 * kMaxLinks / degree) / (degree + 1);
  require_within(lift, 1, most_copies, "the lift");
  const Id copies = lift;
  Topology topology = regular_routers(copies * (degree + 1), degree, std::floor(degree / 2.0));
  Random random(seed);
  while (Components(topology).count() > 1) {
    topology.links.clear();
    for (Id a = 0; a <= degree; ++a) {
      for (Id z = a + 1; z <= degree; ++z) {
        const std::vector<Id> matching = random.permutation(copies);
        for (Id copy = 0; copy < copies; ++copy)
          topology.links.push_back({a * copies + copy, z * copies + matching[copy]});
      }
    }
  }
  return finished(std::move(topology));
}

Topology jellyfish(std::int64_t routers, std::int64_t degree, std::uint64_t seed) {
  require_within(routers, 3, kMaxRouters, "the number of routers");
  require_within(degree, 2, std::min<std::int64_t>(routers - 1, 2 * kMaxLinks / routers), "the degree");
  if (routers * degree % 2 != 0) {
    reject(
        "{} routers of degree {} leave one port over; the nearest valid values are {} or {} routers, or "
        "degree {} or {}",
        routers, degree, routers - 1, routers + 1, degree - 1, degree + 1);
  }
  // A ring with chords has the right degrees, and is then rewired.
  const Id count = routers;
  Topology topology = regular_routers(count, degree, std::ceil(degree / 2.0));
  for (Id a = 0; a < count; ++a) {
    for (Id step = 1; step <= degree / 2; ++step) topology.links.push_back({a, (a + step) % count});
    if (degree % 2 != 0 && a < count / 2) topology.links.push_back({a, a + count / 2});
  }
  return equivalent_jellyfish(std::move(topology), seed);
}

void set_concentration(Topology& topology, std::int64_t endpoints) {
  const std::vector<Id> routers = topology.routers_with_endpoints();
  const std::size_t most = kMaxEndpoints / std::max<std::size_t>(routers.size(), 1);
  require_within(endpoints, 1, most, "the number of endpoints to a router");
  for (const Id router : routers) topology.routers[router].endpoints = endpoints;
}

}  // namespace interlock::fabric
