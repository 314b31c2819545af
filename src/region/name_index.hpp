#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "region/region.hpp"

namespace interlock::region {

// Small and dense, so fit to index a vector. The id of an erased name may be given to another.
using NameId = std::uint32_t;

// The names of the devices that exist. Not safe to share between threads, even for reading.
class NameIndex {
 public:
  NameIndex();
  NameIndex(NameIndex&&) noexcept;
  NameIndex& operator=(NameIndex&&) noexcept;
  ~NameIndex();

  // Returns the id that the name has, or now gets.
  NameId insert(std::string_view name);
  void erase(std::string_view name);

  std::optional<NameId> find(std::string_view name) const;
  const std::string& name(NameId id) const;
  std::size_t size() const;

  // The names in `region`, in byte order. A small region costs little however large the index is.
  std::vector<NameId> match(const Region& region) const;
  std::vector<NameId> match_unordered(const Region& region) const;

  // Counts insertions and erasures.
  std::uint64_t revision() const;

  // The ids that were given or taken back since a revision. Nothing if that was too many changes ago.
  std::optional<std::span<const NameId>> changes_since(std::uint64_t revision) const;

  bool in_use(NameId id) const;

 private:
  struct Body;
  std::unique_ptr<Body> body_;
};

// Region::from_pattern for what a user typed. Also refuses a pattern whose only special characters are `.`
// and `*` if, as a shell glob, it selects some of `devices` but not the same ones; the error gives both
// spellings.
Region read_pattern(std::string_view pattern, const NameIndex& devices);

}  // namespace interlock::region
