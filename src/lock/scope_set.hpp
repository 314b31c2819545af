#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace interlock::lock {

struct Scope;

// The scopes of 64 serials in a row. They keep it alive.
struct Cohort {
  static constexpr std::size_t kSize = 64;

  std::uint64_t number = 0;
  std::array<Scope*, kSize> scopes = {};
};

// Scopes in order of serial, as a bit each within their cohorts. Thousands of regions can all overlap, and a
// pointer for each pair would then take hundreds of megabytes.
class ScopeSet {
  struct Run {
    const Cohort* cohort;
    std::uint64_t members;  // Never none.
  };

 public:
  class Iterator {
   public:
    using value_type = Scope*;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(const Run* run) : run_(run) {}

    Scope* operator*() const { return run_->cohort->scopes[std::countr_zero(run_->members & unseen_)]; }

    Iterator& operator++() {
      unseen_ &= run_->members;
      unseen_ &= unseen_ - 1;
      if (unseen_ == 0) *this = Iterator(run_ + 1);
      return *this;
    }

    Iterator operator++(int) {
      const Iterator former = *this;
      ++*this;
      return former;
    }

    bool operator==(const Iterator&) const = default;

   private:
    const Run* run_ = nullptr;
    std::uint64_t unseen_ = UINT64_MAX;
  };

  Iterator begin() const { return Iterator(runs_.data()); }
  Iterator end() const { return Iterator(runs_.data() + runs_.size()); }

  bool contains(const Scope& scope) const;
  void insert(const Scope& scope);
  void erase(const Scope& scope);  // It must be there.

 private:
  // Where the run of the scope's cohort is, or belongs.
  std::vector<Run>::const_iterator place_of(const Scope& scope) const;

  std::vector<Run> runs_;
};

}  // namespace interlock::lock
