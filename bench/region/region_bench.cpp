#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <random>

#include "base/error.hpp"
#include "region/name_index.hpp"
#include "region/syntax.hpp"
#include "tests/region/libfa.hpp"

namespace interlock::region {
namespace {

std::vector<std::string> device_names(std::int64_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (int i = 0; i < count; ++i)
    names.push_back(fmt::format("dc{}.pod{}.sw{}", i / 92 / 96, i / 92 % 96, i % 92));
  return names;
}

NameIndex index_of(const std::vector<std::string>& names) {
  NameIndex index;
  for (const std::string& name : names) index.insert(name);
  return index;
}

// The shapes that tasks at Meta use, where the hierarchy is a suffix: pods, planes and a few switches of
// each.
std::vector<std::string> typical_patterns() {
  std::mt19937 random(1);
  const auto some = [&] {
    return fmt::format("({:03}|{:03}|{:03})", random() % 8, random() % 24, random() % 48);
  };
  std::vector<std::string> patterns;
  for (int i = 0; i < 128; ++i) {
    const std::string switches = i % 4 == 0 ? ".*" : std::array{"rsw", "fsw", "ssw"}[i % 4 - 1] + some();
    patterns.push_back(fmt::format(R"({}\.{}{:03}\.f00\._dc000{}_{})", switches, i % 4 == 3 ? 's' : 'p',
                                   random() % 4, random() % 2, random() % 2));
  }
  return patterns;
}

template <typename Compile, typename Relate>
void relate_all_pairs(benchmark::State& state, Compile compile, Relate relate) {
  std::vector<decltype(compile(""))> languages;
  for (const std::string& pattern : typical_patterns()) languages.push_back(compile(pattern));
  std::size_t pair = 0;
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(relate(languages[pair % 128], languages[pair / 128 % 128]));
    ++pair;
  }
}

void relate_patterns(benchmark::State& state) {
  relate_all_pairs(state, Region::from_pattern, relate);
  state.SetLabel("target: 2 us");
}
BENCHMARK(relate_patterns)->Unit(benchmark::kMicrosecond);

void relate_patterns_with_libfa(benchmark::State& state) {
  relate_all_pairs(state, libfa::compile, libfa::relate);
}
BENCHMARK(relate_patterns_with_libfa)->Unit(benchmark::kMicrosecond);

template <auto compile>
void compile_pattern(benchmark::State& state) {
  const std::vector<std::string> patterns = typical_patterns();
  std::size_t next = 0;
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(compile(patterns[next++ % patterns.size()]));
}
BENCHMARK(compile_pattern<Region::from_pattern>)->Unit(benchmark::kMicrosecond);
BENCHMARK(compile_pattern<libfa::compile>)->Unit(benchmark::kMicrosecond);

// From the text of an alternation, in no order, to a region whose automaton is ready.
void build_region_of_10000_names(benchmark::State& state) {
  std::vector<std::string> names = device_names(141'312);
  std::ranges::shuffle(names, std::mt19937(1));
  names.resize(10'000);
  std::ranges::transform(names, names.begin(), escape);
  const std::string pattern = fmt::format("{}", fmt::join(names, "|"));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(Region::from_pattern(pattern).automaton());
  state.SetLabel("target: 20 ms");
}
BENCHMARK(build_region_of_10000_names)->Unit(benchmark::kMillisecond);

void refuse_exploding_pattern(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) {
    try {
      Region::from_pattern(".*a.{40}");
      state.SkipWithError("accepted");
    } catch (const Error& error) {
      benchmark::DoNotOptimize(error.what());
    }
  }
}
BENCHMARK(refuse_exploding_pattern)->Unit(benchmark::kMillisecond);

void load_names_and_list_a_pod(benchmark::State& state) {
  const std::vector<std::string> names = device_names(state.range());
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(index_of(names).match(Region::from_pattern(R"(dc1\.pod3\..*)")));
  }
}
BENCHMARK(load_names_and_list_a_pod)->Arg(141'312)->Arg(1'413'120)->Unit(benchmark::kMillisecond);

// Each time just after a change, so that no earlier match can be reused.
void read_and_match(benchmark::State& state, const char* pattern) {
  NameIndex index = index_of(device_names(state.range()));
  for ([[maybe_unused]] auto _ : state) {
    index.find("new") ? index.erase("new") : void(index.insert("new"));
    benchmark::DoNotOptimize(index.match(read_pattern(pattern, index)));
  }
}
BENCHMARK_CAPTURE(read_and_match, device, "dc0.pod0.sw7")
    ->Arg(100)
    ->Arg(141'312)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(read_and_match, suffix, R"(.*\.pod3\.sw7)")->Arg(141'312)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(read_and_match, infix, R"(.*\.pod3\..*)")->Arg(141'312)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(read_and_match, all, ".*")->Arg(141'312)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace interlock::region
