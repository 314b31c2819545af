#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "region/region.hpp"

extern "C" {
#include <fa.h>
}

// Augeas's automata: an independent implementation to check against and to race.
namespace interlock::region::libfa {

using Language = std::unique_ptr<fa, decltype(&fa_free)>;

inline Language compile(const std::string& pattern) {
  fa* language = nullptr;
  if (fa_compile(pattern.data(), pattern.size(), &language) != 0)
    throw std::runtime_error("libfa: " + pattern);
  fa_minimize(language);
  return {language, fa_free};
}

inline Relation relate(const Language& a, const Language& b) {
  const bool inside = fa_contains(a.get(), b.get()) == 1;
  const bool contains = fa_contains(b.get(), a.get()) == 1;
  if (inside || contains)
    return !contains ? Relation::inside : !inside ? Relation::contains : Relation::equal;
  const Language both(fa_intersect(a.get(), b.get()), fa_free);
  return fa_is_basic(both.get(), FA_EMPTY) == 1 ? Relation::disjoint : Relation::overlaps;
}

}  // namespace interlock::region::libfa
