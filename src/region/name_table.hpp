#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "region/name_index.hpp"

namespace interlock::region {

// Finds a name's id. It is an open hash table of eight bytes a slot, since a node for each of a million names
// would double the index's memory and the time that it takes to load.
class NameTable {
 public:
  // `names` is by id, and must hold each name for as long as the table holds its id.
  explicit NameTable(const std::deque<std::string>& names) : names_(names), slots_(16) {}

  std::optional<NameId> find(std::string_view name) const;
  void insert(NameId id);  // Its name must be new.
  void erase(NameId id);   // It must be there.
  std::size_t size() const { return size_; }

 private:
  static constexpr NameId kNone = ~NameId{0};

  struct Slot {
    std::uint32_t hash = 0;
    NameId id = kNone;
  };

  std::size_t wrap(std::size_t position) const { return position & (slots_.size() - 1); }
  std::size_t position_of(std::string_view name) const;
  void place(Slot slot);

  const std::deque<std::string>& names_;
  std::vector<Slot> slots_;  // A power of two, at most half in use.
  std::size_t size_ = 0;
};

}  // namespace interlock::region
