// The rulebook against plain functions of a whole network, over random moves, doubts and commits.

#include "rules/rulebook.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "network/link.hpp"
#include "sfp/parser.hpp"

namespace interlock::rules {
namespace {

constexpr int kDevices = 6;  // d0 to d2 are leaves, and the others spines.
constexpr int kLinks = 9;    // Each leaf to each spine.

struct Item {
  bool exists = true;
  bool down = false;
  int pod = 0;  // Of a link, its speed less one.
};
using Network = std::array<Item, kDevices + kLinks>;
using Shortfalls = std::map<int, int>;  // By subject or group.

std::pair<int, int> ends_of(int link) { return {link / 3, 3 + link % 3}; }
bool is_up(const Item& item) { return item.exists && !item.down; }
bool joins(const Network& net, int leaf, int spine) { return is_up(net[kDevices + 3 * leaf + spine - 3]); }

int uplinks(const Network& net, int leaf) {
  int count = 0;
  for (int spine = 3; spine < kDevices; ++spine)
    count += static_cast<int>(is_up(net[spine]) && joins(net, leaf, spine));
  return count;
}

template <typename Lack>
Shortfalls of_leaves(const Network& net, const Lack& lack) {
  Shortfalls found;
  for (int leaf = 0; leaf < 3; ++leaf) found[leaf] = is_up(net[leaf]) ? lack(leaf) : 0;
  return found;
}

// By the least cut: the fewest links and devices on the way whose loss parts a leaf from d3.
int paths_to_d3(const Network& net, int leaf) {
  if (!is_up(net[3])) return 0;
  int least = kLinks;
  for (unsigned cut = 0; cut < 1U << kDevices; ++cut) {
    if ((cut & (1U << leaf | 1U << 3)) != 0) continue;
    const auto usable = [&](int device) { return is_up(net[device]) && (cut >> device & 1) == 0; };
    unsigned reached = 1U << leaf;
    for (int link = 0; link < 4 * kLinks; ++link) {
      const auto [a, z] = ends_of(link % kLinks);
      const unsigned both = 1U << a | 1U << z;
      if ((a != leaf || z != 3) && usable(a) && usable(z) && joins(net, a, z) && (reached & both) != 0)
        reached |= both;
    }
    if ((reached >> 3 & 1) == 0) least = std::min(least, std::popcount(cut));
  }
  return least + static_cast<int>(joins(net, leaf, 3));
}

Shortfalls of_pods(const Network& net, int (*lack)(int members, int up)) {
  Shortfalls found;
  for (int pod = 0; pod < 2; ++pod) {
    const auto devices = std::span(net).first(kDevices);
    const auto members =
        std::ranges::count_if(devices, [&](const Item& item) { return item.exists && item.pod == pod; });
    const auto up =
        std::ranges::count_if(devices, [&](const Item& item) { return is_up(item) && item.pod == pod; });
    found[pod] = members == 0 ? 0 : lack(static_cast<int>(members), static_cast<int>(up));
  }
  return found;
}

Shortfalls some_pod_has_six_up(const Network& net) {
  Shortfalls found = {{0, kDevices}, {1, kDevices}};
  for (const Item& device : std::span(net).first(kDevices))
    found[device.pod] -= static_cast<int>(is_up(device));
  return found[0] == 0 || found[1] == 0 ? Shortfalls() : found;
}

struct Case {
  std::string rule;
  Shortfalls (*model)(const Network&);
};

const std::vector<Case> kCases = {
    {R"(count (d in devices "d[345]" where $d.drained false) >= 2)",
     [](const Network& net) {
       return Shortfalls{{0, 2 - std::ranges::count_if(std::span(net).subspan(3, 3), is_up)}};
     }},
    {R"(not count (d in devices "d[345]" where $d.drained false) < 3)",
     [](const Network& net) {
       return Shortfalls{{0, 3 - std::ranges::count_if(std::span(net).subspan(3, 3), is_up)}};
     }},
    {R"(not (count (d in devices "d[012]" where $d.drained false) <= 2 or exists (d in devices where $d.pod 1)))",
     [](const Network& net) {
       const auto is_moved = [](const Item& item) { return item.exists && item.pod == 1; };
       return Shortfalls{{0, 3 - std::ranges::count_if(std::span(net).first(3), is_up)},
                         {1, std::ranges::count_if(std::span(net).first(kDevices), is_moved)}};
     }},
    {"not count (d in devices by $d.pod where $d.drained false) < 6", some_pod_has_six_up},
    {"not ($d0.name null or count (d in devices by $d.pod where $d.drained false) < 6)", some_pod_has_six_up},
    {"count (d in devices by $d.pod where $d.drained true) <= 1",
     [](const Network& net) { return of_pods(net, [](int members, int up) { return members - up - 1; }); }},
    {"count (d in devices by $d.pod where $d.drained false) >= 60%",
     [](const Network& net) {
       return of_pods(net, [](int members, int up) { return 60 * members - 100 * up; });
     }},
    {R"(forall (d in devices "d[012]" where $d.drained false) $d.pod 0)",
     [](const Network& net) { return of_leaves(net, [&](int leaf) { return net[leaf].pod; }); }},
    {R"(forall (d in devices "d[012]" where $d.drained false) count (n in neighbors $d where $n.drained false) >= 2)",
     [](const Network& net) { return of_leaves(net, [&](int leaf) { return 2 - uplinks(net, leaf); }); }},
    {R"(count (l in links where $l.up not false and $l.z_end.drained false) >= 5)",
     [](const Network& net) {
       return Shortfalls{{0, 5 - uplinks(net, 0) - uplinks(net, 1) - uplinks(net, 2)}};
     }},
    {R"(connected (a in devices "d[012]") to (z in devices "d[345]"))",
     [](const Network& net) { return of_leaves(net, [&](int leaf) { return 1 - uplinks(net, leaf); }); }},
    {R"(paths (a in devices "d[012]") to (z in devices "d3") >= 3)",
     [](const Network& net) { return of_leaves(net, [&](int leaf) { return 3 - paths_to_d3(net, leaf); }); }},
    {R"(if $d0.drained true then count (d in devices where $d.pod 1) < 3)", [](const Network& net) {
       const auto moved = std::ranges::count_if(
           std::span(net).first(kDevices), [](const Item& item) { return item.exists && item.pod == 1; });
       return Shortfalls{{0, net[0].exists && net[0].down ? static_cast<int>(moved) - 2 : 0}};
     }}};

class Trial {
 public:
  explicit Trial(const std::string& rule) {
    for (int item = 0; item < std::ssize(now); ++item)
      inventory_.put(subject(item), keys_.at(item) = key(item), record(item, now[item]));
    auto program = std::make_unique<sfp::Program>();
    sfp::parse_text(*program, "r.sfp", "constraint global r { " + rule + " }");
    book_.emplace(std::move(program), inventory_);
  }

  std::optional<std::string> judge(const Network& before, const Network& after,
                                   const std::vector<std::pair<int, Item>>& doubted = {}) {
    std::deque<std::optional<Record>> records;
    std::vector<network::Doubt> doubts;
    for (const auto& [item, state] : doubted) {
      const std::optional<Record>& kept = records.emplace_back(record(item, state));
      doubts.push_back({subject(item), keys_.at(item), kept ? &*kept : nullptr});
    }
    return book_->judge(draft(before), draft(after), doubts);
  }

  void commit(const Network& next) {
    network::Draft writes = draft(next);
    book_->will_commit(writes);
    writes.commit_to(inventory_);
    now = next;
  }

  // How many calls find some reading left to do.
  int preparations(const Network& after) {
    int parts = 0;
    while (!book_->prepare(draft(now), draft(after))) ++parts;
    return parts;
  }

  bool holds() { return std::ranges::none_of(book_->check(), &Rulebook::Finding::breach_count); }

  Network now;

 private:
  static Subject subject(int item) { return item < kDevices ? Subject::device : Subject::link; }

  static std::string key(int item) {
    const auto [a, z] = ends_of(item - kDevices);
    return item < kDevices ? fmt::format("d{}", item)
                           : network::Link{fmt::format("d{}", a), "", fmt::format("d{}", z), ""}.key();
  }

  static std::optional<Record> record(int item, const Item& state) {
    if (!state.exists) return std::nullopt;
    Json attributes =
        item < kDevices ? Json{{"pod", state.pod}} : Json{{"speed", fmt::format("{}00G", state.pod + 1)}};
    if (state.down) attributes[item < kDevices ? "drained" : "up"] = item < kDevices;
    return Record{network::Attributes::from_json(attributes)};
  }

  network::Draft draft(const Network& net) const {
    network::Draft writes(inventory_);
    for (int item = 0; item < std::ssize(net); ++item) {
      if (record(item, net[item]) != record(item, now[item]))
        writes.put(subject(item), keys_.at(item), record(item, net[item]));
    }
    return writes;
  }

  network::Inventory inventory_;
  std::array<std::string, kDevices + kLinks> keys_;
  std::optional<Rulebook> book_;
};

Network changed(Network net, std::mt19937& random) {
  const std::size_t among = random() % 2 == 0 ? kDevices : net.size();
  Item& item = net.at(random() % among);
  item = {random() % 10 != 0, random() % 3 == 0, static_cast<int>(random() % 3 == 0)};
  for (int link = 0; link < kLinks; ++link) {
    net[kDevices + link].exists &= net[ends_of(link).first].exists && net[ends_of(link).second].exists;
  }
  return net;
}

bool is_breach(const Case& of, const Network& before, const Network& after) {
  Shortfalls was = of.model(before);
  return std::ranges::any_of(of.model(after),
                             [&](const auto& now) { return now.second > std::max(0, was[now.first]); });
}

TEST(Rulebook, IsExactWithoutDoubtsAndMissesNothingWithThem) {
  for (const Case& each : kCases) {
    SCOPED_TRACE(each.rule);
    std::mt19937 random(1);
    Trial trial(each.rule);
    int breaches = 0;
    for (int round = 0; round < 200; ++round) {
      Network before = changed(trial.now, random);
      Network after = changed(changed(before, random), random);
      const bool breach = is_breach(each, before, after);
      breaches += static_cast<int>(breach);
      ASSERT_EQ(trial.judge(before, after).has_value(), breach) << "round " << round;

      const int item = static_cast<int>(random() % before.size());
      const Item doubt = {before[item].exists && after[item].exists, random() % 2 == 0,
                          static_cast<int>(random() % 2)};
      const bool found = trial.judge(before, after, {{item, doubt}}).has_value();
      trial.commit(round % 20 == 0 ? Network() : after);
      before[item] = after[item] = doubt;
      ASSERT_TRUE(found || !(breach || (doubt.exists && is_breach(each, before, after))))
          << "round " << round;
      ASSERT_EQ(trial.holds(), std::ranges::all_of(each.model(trial.now),
                                                   [](const auto& lack) { return lack.second <= 0; }));
    }
    EXPECT_GT(breaches, 0);
  }
}

Network with_down(std::initializer_list<int> items, Network net = {}) {
  for (const int item : items) net.at(item).down = true;
  return net;
}

TEST(Rulebook, NamesTheRuleAndTheWitnesses) {
  Trial trial(kCases[0].rule);
  EXPECT_EQ(trial.judge({}, with_down({5})), std::nullopt);
  EXPECT_EQ(trial.judge({}, with_down({5}), {{3, {.down = true}}}),
            "rule r (r.sfp:1): the count is 1 of 3, without d5, d3");
}

TEST(Rulebook, PreparesOneCountAtATimeAndOnlyThoseThatAMoveConcerns) {
  Trial trial(kCases[0].rule +
              " count (d in devices where $d.drained true) < 2 count (d in devices where $d.pod 1) < 2");
  EXPECT_EQ(trial.preparations(with_down({5})), 2);
  EXPECT_EQ(trial.preparations(with_down({4})), 0);
  EXPECT_NE(trial.judge({}, with_down({0, 1})), std::nullopt);
}

TEST(Rulebook, ReadsManyLinksInPartsWhileOthersCommit) {
  network::Inventory inventory;
  const auto uplink = [](int leaf, const char* spine) {
    return network::Link{fmt::format("leaf{}", leaf), "", spine, ""}.key();
  };
  for (const char* spine : {"spine1", "spine2"}) {
    inventory.put(Subject::device, spine, Record());
    for (int leaf = 0; leaf < 3000; ++leaf) {
      inventory.put(Subject::device, fmt::format("leaf{}", leaf), Record());
      inventory.put(Subject::link, uplink(leaf, spine), Record());
    }
  }
  auto program = std::make_unique<sfp::Program>();
  sfp::parse_text(*program, "r.sfp",
                  R"(constraint global r { connected (a in devices "leaf.*") to (z in devices "spine.*") })");
  Rulebook book(std::move(program), inventory);
  const network::Draft before(inventory);
  network::Draft after(inventory);
  after.put(Subject::device, "spine1", Record{network::Attributes::from_text(R"({"drained":true})")});

  std::vector<std::string> cut_off;
  for (int leaf = 0; !book.prepare(before, after); ++leaf) {
    network::Draft writes(inventory);
    writes.put(Subject::link, uplink(leaf, "spine2"),
               Record{network::Attributes::from_text(R"({"up":false})")});
    book.will_commit(writes);
    writes.commit_to(inventory);
    cut_off.push_back(fmt::format("leaf{}", leaf));
  }
  EXPECT_GT(cut_off.size(), 1);
  EXPECT_EQ(book.judge(before, after, {}), "rule r (r.sfp:1): cut off: " + list_some(cut_off, 10));
}

TEST(Rulebook, ABoundThatIsANumberIsNoVersion) {
  const auto holds = [](std::string_view stored, std::string_view comparison) {
    network::Inventory inventory;
    inventory.put(Subject::device, "d",
                  Record{network::Attributes::from_text(fmt::format(R"({{"x":{}}})", stored))});
    auto program = std::make_unique<sfp::Program>();
    sfp::parse_text(*program, "r.sfp", fmt::format("constraint global {{ $d.x {} }}", comparison));
    return Rulebook(std::move(program), inventory).check().at(0).breach_count == 0;
  };
  EXPECT_TRUE(holds(R"("0.5")", "> 0.25"));
  EXPECT_TRUE(holds(R"("0.50")", "< 0.6"));
  EXPECT_TRUE(holds(R"("0.50")", "<= 0.5"));
  EXPECT_TRUE(holds(R"("9.10")", R"(> "9.2")"));
  EXPECT_TRUE(holds("9.2", R"(< "9.10")"));
  EXPECT_TRUE(holds(R"("9.10.1")", "> 9.2"));
}

TEST(Rulebook, ConnectedDevicesMayBeDrainedButNotParted) {
  Trial trial(R"(connected (d in devices "d[012]"))");
  EXPECT_EQ(trial.judge({}, with_down({0, 3, 4})), std::nullopt);
  EXPECT_EQ(trial.judge({}, with_down({3, 4, kDevices + 2})), "rule r (r.sfp:1): cut off: d0");
  EXPECT_EQ(trial.judge({}, with_down({3, 4}), {{0, {.down = true}}}), std::nullopt);
}

TEST(Rulebook, CapacityGoesByLinkSpeed) {
  Trial trial(R"(capacity (a in devices "d[012]") to (z in devices "d[345]") >= 60%)");
  EXPECT_EQ(trial.judge({}, with_down({3})), std::nullopt);
  Network faster;
  faster[kDevices].pod = 1;
  trial.commit(faster);
  EXPECT_EQ(trial.judge(faster, with_down({3}, faster)), "rule r (r.sfp:1): short: d0 (50%)");
}

}  // namespace
}  // namespace interlock::rules
