#include "region/name_table.hpp"

#include <utility>

namespace interlock::region {
namespace {

std::uint32_t hash_name(std::string_view name) { return std::hash<std::string_view>()(name); }

}  // namespace

// Where the name is, or else the empty slot that ends the search for it.
std::size_t NameTable::position_of(std::string_view name) const {
  const std::uint32_t hash = hash_name(name);
  for (std::size_t position = wrap(hash);; position = wrap(position + 1)) {
    const Slot& slot = slots_[position];
    if (slot.id == kNone || (slot.hash == hash && names_[slot.id] == name)) return position;
  }
}

void NameTable::place(Slot slot) {
  std::size_t position = wrap(slot.hash);
  while (slots_[position].id != kNone) position = wrap(position + 1);
  slots_[position] = slot;
}

std::optional<NameId> NameTable::find(std::string_view name) const {
  const NameId id = slots_[position_of(name)].id;
  return id == kNone ? std::nullopt : std::optional(id);
}

void NameTable::insert(NameId id) {
  if (++size_ * 2 > slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.id != kNone) place(slot);
    }
  }
  place({hash_name(names_[id]), id});
}

void NameTable::erase(NameId id) {
  std::size_t position = position_of(names_[id]);
  slots_[position] = {};
  --size_;
  // The gap would hide those that had to step over this slot.
  while (slots_[position = wrap(position + 1)].id != kNone) place(std::exchange(slots_[position], {}));
}

}  // namespace interlock::region
