#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "network/inventory.hpp"

namespace interlock::network {

inline constexpr std::size_t kMaxNameLength = 1024;

// One task's view: the committed inventory with the task's own writes laid over it.
// With no writes it is simply the last committed state.
class Draft {
 public:
  // By key. Nothing stands for a removal.
  using Writes = TextMap<std::optional<Record>>;

  explicit Draft(const Inventory& inventory) : inventory_(&inventory) {}

  // Null if there is none. Valid until this draft or the inventory changes.
  const Record* find(Subject subject, std::string_view key) const;
  const Record* device(std::string_view name) const { return find(Subject::device, name); }

  // Names, in byte order.
  std::vector<std::string> devices(const region::Region& region) const;

  // Keys, in byte order, of the links with an end at `device`, or with both among the sorted `devices`.
  std::vector<std::string> links_at(std::string_view device) const;
  std::vector<std::string> links_within(std::span<const std::string> devices) const;

  // Makes the change and fills in its `before`. If the change does not fit, throws an `input` error and
  // changes nothing: a name that is taken or unusable, a missing device or link, a device that still has
  // links.
  void apply(Change& change);

  // Makes again, unchecked, or takes back a change that apply() made.
  void redo(const Change& change);
  void revert(const Change& change);

  // Lays a record over the inventory's, unchecked.
  void put(Subject subject, std::string_view key, std::optional<Record> record);

  // Forgets the write to one record.
  void drop(Subject subject, const std::string& key) { writes_[index(subject)].erase(key); }

  const Writes& writes(Subject subject) const { return writes_[index(subject)]; }

  // Moves all the writes into the inventory, which must be the one that this draft lies over.
  void commit_to(Inventory& inventory);

 private:
  static std::size_t index(Subject subject) { return static_cast<std::size_t>(subject); }
  void check_addition(const Change& change) const;

  const Inventory* inventory_;
  std::array<Writes, kSubjects.size()> writes_;
  TextSet added_devices_;  // These two may also list what has since been removed or dropped.
  TextMap<std::vector<std::string>> added_links_at_;
};

}  // namespace interlock::network
