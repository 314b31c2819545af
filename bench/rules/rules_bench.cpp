// Judging a change to one device among 141,312: 16 data centres of 96 pods, each with 4 aggregation switches
// and 88 racks. Every rack has a link to each of its pod's switches, and these to three of the next pod's.

#include <benchmark/benchmark.h>

#include <nlohmann/json.hpp>

#include "network/link.hpp"
#include "rules/rulebook.hpp"
#include "sfp/parser.hpp"

namespace interlock::rules {
namespace {

constexpr int kPods = 16 * 96;

std::string device_name(int pod, int slot) {
  return fmt::format("dc{}.pod{}.{}{}", pod / 96, pod % 96, slot < 4 ? "agg" : "tor", slot);
}

const network::Inventory& fleet() {
  static const network::Inventory inventory = [] {
    network::Inventory built;
    const auto link = [&](const std::string& a, const std::string& z) {
      built.put(Subject::link, network::Link{a, "", z, ""}.key(), Record());
    };
    for (int pod = 0; pod < kPods; ++pod) {
      for (int slot = 0; slot < 92; ++slot) {
        const Json attributes = {
            {"firmware", "9.2.1"}, {"mtu", 9000}, {"pod", pod}, {"role", slot < 4 ? "agg" : "tor"}};
        built.put(Subject::device, device_name(pod, slot),
                  Record{network::Attributes::from_json(attributes)});
        for (int above = 0; above < 4; ++above) {
          if (above != slot)
            link(device_name(pod, slot), device_name(slot < 4 ? (pod + 1) % kPods : pod, above));
        }
      }
    }
    return built;
  }();
  return inventory;
}

// Each rule covers the whole fleet, or all its aggregation switches, and reads the attribute that changes.
std::string hundred_rules() {
  std::string text;
  for (int i = 0; i < 25; ++i) {
    text += fmt::format(R"(
        count (d in devices ".*agg.*" where $d.drained false) >= {0}
        count (d in devices by $d.pod where $d.drained false and $d.role "agg") >= 2
        count (d in devices where $d.drained true) <= {0}%
        forall (d in devices where $d.drained false) {{ $d.mtu >= {0}  $d.firmware >= "9.{1}" }})",
                        i + 1, i % 3);
  }
  return text;
}

// The first judgement, which reads the whole inventory, is reported apart, with the longest part of it for
// which a server would answer nobody.
void judge_a_drain(benchmark::State& state, const std::string& rules) {
  auto program = std::make_unique<sfp::Program>();
  sfp::parse_text(*program, "bench.sfp", "constraint global {" + rules + "}");
  Rulebook book(std::move(program), fleet());
  const network::Draft before(fleet());
  int pod = 0;
  std::clock_t longest = 0;
  const auto judge = [&] {
    const std::string name = device_name(pod = (pod + 7) % kPods, 1);
    Record drained = *before.device(name);
    drained.attributes.set("drained", "true");
    network::Draft after(fleet());
    after.put(Subject::device, name, std::move(drained));
    for (bool ready = false; !ready;) {
      const std::clock_t began = std::clock();
      ready = book.prepare(before, after);
      if (const auto breach = ready ? book.judge(before, after, {}) : std::nullopt)
        state.SkipWithError(breach->c_str());
      longest = std::max(longest, std::clock() - began);
    }
  };
  const std::clock_t start = std::clock();
  judge();
  state.counters["first_s"] = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  state.counters["longest_pause_s"] = static_cast<double>(longest) / CLOCKS_PER_SEC;
  for ([[maybe_unused]] auto _ : state) judge();
}

BENCHMARK_CAPTURE(judge_a_drain, 100_rules_target_1ms, hundred_rules())
    ->Unit(benchmark::kMillisecond)
    ->Iterations(1000);
BENCHMARK_CAPTURE(judge_a_drain, connected_target_50ms, R"(connected (d in devices ".*tor.*"))")
    ->Unit(benchmark::kMillisecond)
    ->Iterations(50);
BENCHMARK_CAPTURE(judge_a_drain, two_uplinks_each,
                  R"(forall (d in devices ".*tor.*") count (n in neighbors $d where $n.drained false) >= 2)")
    ->Unit(benchmark::kMillisecond)
    ->Iterations(1000);

}  // namespace
}  // namespace interlock::rules
