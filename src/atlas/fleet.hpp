#pragma once

#include "atlas/census.hpp"
#include "base/json_writer.hpp"

namespace interlock::atlas {

// The devices that someone may see, as they are for the moment: any change to the inventory spoils it.
struct Fleet {
  // With the census's marks, to which the caller adds those of locks. With no region, all devices.
  Fleet(Census& census, const std::optional<region::Region>& region);

  const region::NameIndex& names() const { return census.inventory().names(); }
  const network::Record& record(NameId id) const;

  // Throws a `not_found` error unless it is among `devices`.
  NameId find(std::string_view name) const;

  // By id: whether each is among `devices`, matches `pattern` and has the mark of that name. Either may be
  // empty.
  std::vector<bool> select(const std::string& pattern, std::string_view mark) const;

  const Census& census;
  std::vector<NameId> devices;  // In counting order.
  std::vector<bool> visible;    // These two are by id.
  std::vector<Marks> marks;
};

// How many devices have each mark.
struct Tally {
  void add(Marks marks) {
    ++devices;
    for (std::size_t mark = 0; marks >> mark != 0; ++mark) marked.at(mark) += marks >> mark & 1U;
  }

  // As members of the object being written.
  void write(JsonWriter& out) const;

  std::size_t devices = 0;
  std::array<std::size_t, kMarkNames.size()> marked{};
};

}  // namespace interlock::atlas
