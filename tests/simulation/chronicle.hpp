#pragma once

#include <fmt/format.h>

#include <map>
#include <optional>
#include <string>

#include "base/loop.hpp"

namespace interlock::simulation {

// How often each kind of event has happened. The keys are literals.
using Counts = std::map<std::string_view, std::int64_t>;

struct Breach {
  std::string_view promise;
  std::string how;
};

// What happened in one history.
class Chronicle {
 public:
  Chronicle(const Loop& loop, Counts& counts, bool traced) : loop_(loop), counts_(counts), traced_(traced) {}

  void count(std::string_view event) { ++counts_[event]; }

  template <typename... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    if (!traced_ || breach) return;
    trace += fmt::format("{:9.3f}  {}\n", to_seconds(loop_.now() - start_),
                         fmt::format(format, std::forward<Args>(args)...));
  }

  // The first breach ends the history.
  template <typename... Args>
  void require(bool kept, std::string_view promise, fmt::format_string<Args...> format, Args&&... args) {
    if (!kept && !breach) breach = {promise, fmt::format(format, std::forward<Args>(args)...)};
  }

  std::string trace;
  std::optional<Breach> breach;

 private:
  const Loop& loop_;
  Counts& counts_;
  bool traced_;
  Time start_ = loop_.now();
};

}  // namespace interlock::simulation
