#include "fabric/traffic/patterns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"

namespace interlock::fabric {
namespace {

void check_flow_count(double flows) {
  if (flows > kMaxFlows) {
    reject(
        "that workload has {:.0f} flows, and the limit is {}; use smaller groups, or a lower rate or "
        "duration",
        flows, kMaxFlows);
  }
}

class WorkloadMaker {
 public:
  WorkloadMaker(const Topology& topology, const Pattern& pattern, std::uint64_t seed)
      : topology_(topology),
        pattern_(pattern),
        endpoints_(topology.endpoints()),
        group_(pattern.group.value_or(endpoints_)),
        random_(seed, 1) {}

  Workload make() && {
    if (pattern_.name == "all-reduce") {
      all_reduce();
    } else if (pattern_.name == "all-to-all") {
      all_to_all();
    } else {
      if (pattern_.rate) check_flow_count(*pattern_.rate * endpoints_ * pattern_.duration / kSecond);
      if (pattern_.name == "permutation") cycle_ = random_.permutation(endpoints_);
      if (pattern_.name == "adversarial") homes_ = topology_.routers_by_endpoint();
      for (Id turn = 0; turn < endpoints_; ++turn) send_from(turn);
    }
    return std::move(workload_);
  }

 private:
  Id shifted(Id from, std::int64_t by) const { return (from + by % endpoints_ + endpoints_) % endpoints_; }

  std::vector<Id> targets_of(Id from) {
    const std::string& name = pattern_.name;
    if (name == "uniform") return {shifted(from, 1 + random_.below(endpoints_ - 1))};
    if (name == "off-diagonal") return {shifted(from, pattern_.offset.value_or(1))};
    if (name == "incast") return {from - from % group_};
    if (name == "stencil") {
      const std::int64_t row = pattern_.offset.value_or(42);
      return {shifted(from, 1), shifted(from, -1), shifted(from, row), shifted(from, -row)};
    }
    if (name == "shuffle") {
      const Id size = std::bit_floor(endpoints_);
      return {(from * 2 % size + from * 2 / size) % endpoints_};
    }
    // Adversarial: the shift is a whole number of routers, so all of one router's flows go to one other.
    const auto middle = std::ranges::equal_range(homes_, homes_[endpoints_ / 2]);
    return {
        shifted(from, (middle.begin() == homes_.begin() ? middle.end() : middle.begin()) - homes_.begin())};
  }

  // A permutation is one cycle through all the endpoints, so that none is left sending to itself.
  void send_from(Id turn) {
    const Id from = cycle_.empty() ? turn : cycle_[turn];
    const auto targets = [&] {
      return cycle_.empty() ? targets_of(from) : std::vector{cycle_[shifted(turn, 1)]};
    };
    if (!pattern_.rate) {
      for (const Id to : targets()) add({from, to, pattern_.sizes.draw(random_)});
      return;
    }
    const auto gap = [&] { return -std::log(random_.fraction()) / *pattern_.rate * kSecond; };
    double time = gap();
    while (time < pattern_.duration) {
      const std::vector<Id> choices = targets();
      add({from, choices[random_.below(choices.size())], pattern_.sizes.draw(random_), std::llround(time)});
      time += gap();
    }
  }

  void add(const Flow& flow) {
    if (flow.from != flow.to) workload_.flows.push_back(flow);
  }

  // Makes the flow that is added next wait for an event of an earlier one.
  Id trigger_on(Id& event) {
    workload_.triggers.emplace_back();
    return event = workload_.triggers.size() - 1;
  }

  // The last group takes the endpoints that are left over.
  Id size_of_group(Id first) const { return std::min(group_, endpoints_ - first); }

  // A ring: in each of 2(n - 1) steps a member passes on the n-th of the data that it has just received.
  void all_reduce() {
    check_flow_count(2.0 * (group_ - 1) * endpoints_);
    for (Id first = 0; first < endpoints_; first += group_) {
      const Id size = size_of_group(first);
      const std::int64_t share = (pattern_.sizes.draw(random_) + size - 1) / size;
      for (Id step = 0; step < 2 * (size - 1); ++step) {
        const std::size_t previous = workload_.flows.size() - size;
        for (Id member = 0; member < size; ++member) {
          const Id after =
              step == 0 ? kNone
                        : trigger_on(workload_.flows[previous + (member + size - 1) % size].on_received);
          add({first + member, first + (member + 1) % size, share, 0, after});
        }
      }
    }
  }

  // Each member sends to the others in turn, starting with the next.
  void all_to_all() {
    check_flow_count(1.0 * (group_ - 1) * endpoints_);
    for (Id from = 0; from < endpoints_; ++from) {
      const Id first = from - from % group_, size = size_of_group(first);
      for (Id step = 1; step < size; ++step) {
        const Id after = step == 1 ? kNone : trigger_on(workload_.flows.back().on_sent);
        add({from, first + (from - first + step) % size, pattern_.sizes.draw(random_), 0, after});
      }
    }
  }

  const Topology& topology_;
  const Pattern& pattern_;
  Id endpoints_;
  Id group_;
  Random random_;
  std::vector<Id> cycle_, homes_;
  Workload workload_;
};

}  // namespace

std::vector<std::string> pattern_names() {
  return {"uniform",     "permutation", "off-diagonal", "shuffle",   "stencil",
          "adversarial", "incast",      "all-reduce",   "all-to-all"};
}

Workload make_workload(const Topology& topology, const Pattern& pattern, std::uint64_t seed) {
  const std::string& name = pattern.name;
  const bool collective = name.starts_with("all-");
  if (topology.endpoints() < 2)
    reject("a workload needs two endpoints, and the fabric has {}", topology.endpoints());
  if (pattern.offset && name != "off-diagonal" && name != "stencil")
    reject("only off-diagonal and stencil take an offset");
  if (pattern.group && !collective && name != "incast")
    reject("only incast, all-reduce and all-to-all take a group");
  if (pattern.rate && collective) reject("the flows of {} start one another, so it takes no rate", name);
  if (pattern.group) require_within(*pattern.group, 2, topology.endpoints(), "the group");
  if (pattern.rate) require_within(*pattern.rate, 1e-3, 1e9, "the rate");
  Workload workload = WorkloadMaker(topology, pattern, seed).make();
  if (workload.flows.empty()) reject("that {} workload has no flows on this fabric", name);
  return workload;
}

void remap(Workload& workload, const Topology& topology, std::uint64_t seed) {
  const std::vector<Id> places = Random(seed, 2).permutation(topology.endpoints());
  for (Flow& flow : workload.flows) {
    flow.from = places[flow.from];
    flow.to = places[flow.to];
  }
}

}  // namespace interlock::fabric
