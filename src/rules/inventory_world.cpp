// The devices and links of an InventoryWorld. What concerns a staged move is in staging.cpp.

#include "rules/inventory_world.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "network/link.hpp"

namespace interlock::rules {

InventoryWorld::InventoryWorld(sfp::Program& program, const network::Inventory& inventory)
    : program_(program),
      inventory_(inventory),
      a_end_(program.name("a_end")),
      z_end_(program.name("z_end")),
      entries_(1) {}

Object InventoryWorld::object(Subject subject, std::string_view key) {
  auto& by_key = by_key_.at(subject == Subject::link ? 1 : 0);
  if (const auto found = by_key.find(key); found != by_key.end()) return found->second;
  const Object added = entries_.size();
  Entry& entry = entries_.emplace_back(Entry{std::string(key), subject});
  by_key.emplace(entry.key, added);
  if (subject == Subject::link) {
    const network::Link link = network::Link::from_key(key);
    entry.joins = {object(Subject::device, link.a_end), object(Subject::device, link.z_end)};
    for (const Object end : entry.joins) entries_[end].joins.push_back(added);
  }
  return added;
}

const Record* InventoryWorld::committed(Object object) {
  Entry& entry = entries_[object];
  if (!std::exchange(entry.known, true)) entry.record = inventory_.find(entry.subject, entry.key);
  return entry.record;
}

const std::string& InventoryWorld::name(Object object) const {
  const Entry& entry = entries_[object];
  if (!is_link(object)) return entry.key;
  if (entry.label.empty()) entry.label = network::Link::from_key(entry.key).label();
  return entry.label;
}

void InventoryWorld::note_commit(const network::Draft& writes) {
  for (const Subject subject : {Subject::device, Subject::link}) {
    for (const auto& write : writes.writes(subject)) {
      const Object written = object(subject, write.first);
      entries_[written].known = false;
      entries_[written].capacity = -1;
      for (std::vector<Value>& column : columns_) {
        if (written < column.size()) column[written] = Value::undefined;
      }
    }
  }
  std::vector<sfp::Name> capacities;
  capacities.reserve(sfp::kCapacityAttributes.size());
  for (const std::string_view attribute : sfp::kCapacityAttributes)
    capacities.push_back(program_.name(attribute));
  if (moves_any(capacities)) wiring_.reset();
  if (restructures_) by_name_id_.clear();
}

std::vector<Object> InventoryWorld::devices_in(const std::optional<region::Region>& region) {
  static const region::Region everything = region::Region::from_pattern(".*");
  std::vector<Object> found = inventory_.names().match_unordered(region ? *region : everything);
  for (Object& id : found) {
    if (id >= by_name_id_.size()) by_name_id_.resize(id + 1);
    if (by_name_id_[id] == 0) by_name_id_[id] = object(Subject::device, inventory_.names().name(id));
    id = by_name_id_[id];
  }
  return found;
}

// Links that are added later are staged first, which makes them known.
const std::vector<Object>& InventoryWorld::joins(Object owner) {
  Entry& entry = entries_[owner];
  if (!is_link(owner) && !std::exchange(entry.joined, true)) {
    for (const std::string& key : inventory_.links_at(entry.key)) object(Subject::link, key);
  }
  return entry.joins;
}

// As it is committed, or else as it is staged.
double InventoryWorld::capacity(Object link) {
  Entry& entry = entries_[link];
  if (entry.capacity >= 0) return entry.capacity;
  const bool outer = std::exchange(committed_only, committed(link) != nullptr);
  const double found = sfp::link_capacity(program_, *this, link);
  if (std::exchange(committed_only, outer)) entry.capacity = found;
  return found;
}

// Each device adds its links to the entries, so they are reached in their turn.
bool InventoryWorld::read_some_links(std::span<const sfp::Name> attributes) {
  constexpr std::size_t kRecordsAtOnce = 10'000;
  std::size_t records = 0;
  if (next_unread_ == 0) {
    by_key_[1].reserve(inventory_.link_count());
    records = devices_in(std::nullopt).size();
    next_unread_ = 1;
  }
  for (; !has_read_links_ && next_unread_ < entries_.size(); ++next_unread_) {
    if (records >= kRecordsAtOnce) return false;
    records += 1 + joins(next_unread_).size();
    if (committed(next_unread_) == nullptr) continue;
    for (const sfp::Name attribute : attributes) committed_value(next_unread_, attribute);
    if (is_link(next_unread_)) capacity(next_unread_);
  }
  has_read_links_ = true;
  return true;
}

// What is staged but not committed.
std::vector<Object> InventoryWorld::newcomers() {
  std::vector<Object> found;
  std::ranges::copy_if(touched_, std::back_inserter(found),
                       [&](Object each) { return committed(each) == nullptr; });
  std::ranges::sort(found);
  return found;
}

bool InventoryWorld::includes(const sfp::Set& set, Object object) {
  if (is_link(object) != (set.source == sfp::Set::Source::links)) return false;
  const auto in_region = [&](Object device) { return !set.region || set.region->contains(name(device)); };
  return is_link(object) ? std::ranges::all_of(entries_[object].joins, in_region) : in_region(object);
}

std::vector<Object> InventoryWorld::members(const sfp::Set& set) {
  if (const auto sample = samples.find(&set); sample != samples.end()) return sample->second.members;
  std::vector<Object> found = devices_in(set.region);
  if (set.source == sfp::Set::Source::links) found = near(set, found, 0);
  std::erase_if(found, [&](Object each) { return committed(each) == nullptr; });
  std::ranges::copy_if(newcomers(), std::back_inserter(found),
                       [&](Object each) { return includes(set, each); });
  return found;
}

sfp::Tally InventoryWorld::others(const sfp::Set& set, Value group) {
  const auto sample = samples.find(&set);
  if (sample == samples.end() || sample->second.all == nullptr) return {};
  const auto all = sample->second.all->find(group);
  if (all == sample->second.all->end()) return {};
  const sfp::Tally listed = sample->second.tallied[group];
  return {all->second.members - listed.members, all->second.counted - listed.counted};
}

std::vector<Object> InventoryWorld::near(const sfp::Set& set, std::span<const Object> records, int hops) {
  std::vector<Object> found(records.begin(), records.end());
  // Each round goes from devices to their links, and from links to their ends.
  const int rounds = 2 * hops + (set.source == sfp::Set::Source::links ? 1 : 0);
  if (rounds > 0) {
    std::unordered_set<Object> seen(records.begin(), records.end());
    std::size_t next = 0;
    for (int round = 0; round < rounds; ++round) {
      for (const std::size_t end = found.size(); next < end; ++next) {
        std::ranges::copy_if(joins(found[next]), std::back_inserter(found),
                             [&](Object each) { return seen.insert(each).second; });
      }
    }
  }
  std::erase_if(found, [&](Object each) { return !includes(set, each); });
  return found;
}

std::vector<std::pair<Object, Object>> InventoryWorld::links_at(Object device) {
  std::vector<std::pair<Object, Object>> found;
  if (is_link(device)) return found;
  for (const Object link : joins(device)) {
    const std::vector<Object>& ends = entries_[link].joins;
    found.emplace_back(link, ends[0] == device ? ends[1] : ends[0]);
  }
  return found;
}

std::shared_ptr<const sfp::Wiring> InventoryWorld::wiring() {
  std::vector<Object> added = newcomers();
  if (wiring_ && added == wired_newcomers_) return wiring_;
  wired_newcomers_ = std::move(added);
  while (!read_some_links({})) {
  }
  std::vector<Object> devices;
  std::vector<sfp::Wiring::Link> links;
  const auto present = [&](Object each) {
    return committed(each) != nullptr || entries_[each].staging != kNowhere;
  };
  for (Object each = 1; each < entries_.size(); ++each) {
    entries_[each].position = kNowhere;
    if (is_link(each) || !present(each)) continue;
    entries_[each].position = devices.size();
    devices.push_back(each);
  }
  for (Object each = 1; each < entries_.size(); ++each) {
    if (!is_link(each) || !present(each)) continue;
    const std::uint32_t a_end = position(entries_[each].joins[0]);
    const std::uint32_t z_end = position(entries_[each].joins[1]);
    if (a_end == kNowhere || z_end == kNowhere) continue;
    entries_[each].position = links.size();
    links.push_back({each, a_end, z_end, capacity(each)});
  }
  wiring_ = std::make_shared<sfp::Wiring>(std::move(devices), std::move(links));
  return wiring_;
}

}  // namespace interlock::rules
