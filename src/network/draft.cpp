#include "network/draft.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "network/link.hpp"

namespace interlock::network {
namespace {

std::string describe(const Change& change) {
  if (change.subject == Subject::resource) return change.key;
  return change.subject == Subject::device ? "device " + change.key
                                           : "link " + Link::from_key(change.key).label();
}

}  // namespace

const Record* Draft::find(Subject subject, std::string_view key) const {
  const auto written = writes(subject).find(key);
  if (written == writes(subject).end()) return inventory_->find(subject, key);
  return written->second ? &*written->second : nullptr;
}

std::vector<std::string> Draft::devices(const region::Region& region) const {
  std::vector<std::string> names;
  if (region.is_list()) {
    names = region.names();
  } else {
    for (const region::NameId id : inventory_->names().match(region)) {
      names.push_back(inventory_->names().name(id));
    }
    const std::size_t committed = names.size();
    for (const std::string& name : added_devices_) {
      if (region.contains(name)) names.push_back(name);
    }
    if (names.size() > committed) sort_distinct(names);
    if (writes(Subject::device).empty()) return names;
  }
  std::erase_if(names, [&](const std::string& name) { return device(name) == nullptr; });
  return names;
}

std::vector<std::string> Draft::links_at(std::string_view device) const {
  const auto committed = inventory_->links_at(device);
  std::vector<std::string> keys(committed.begin(), committed.end());
  if (const auto added = added_links_at_.find(device); added != added_links_at_.end()) {
    keys.insert(keys.end(), added->second.begin(), added->second.end());
  }
  std::erase_if(keys, [&](const std::string& key) { return find(Subject::link, key) == nullptr; });
  sort_distinct(keys);
  return keys;
}

std::vector<std::string> Draft::links_within(std::span<const std::string> devices) const {
  std::vector<std::string> keys;
  for (const std::string& device : devices) {
    for (std::string& key : links_at(device)) {
      const Link link = Link::from_key(key);
      if (link.a_end == device && std::ranges::binary_search(devices, link.z_end))
        keys.push_back(std::move(key));
    }
  }
  return keys;
}

void Draft::check_addition(const Change& change) const {
  if (change.subject == Subject::resource) return;
  if (change.subject == Subject::device) {
    const auto control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
    if (change.key.empty() || change.key.size() > kMaxNameLength ||
        std::ranges::any_of(change.key, control)) {
      reject("{} cannot name a device: a name has 1 to {} bytes and no control characters",
             quote(change.key.substr(0, 80)), kMaxNameLength);
    }
    return;
  }
  const Link link = Link::from_key(change.key);
  if (find(Subject::link, link.reversed().key()) != nullptr) reject("{} already exists", describe(change));
  for (const std::string& end : {link.a_end, link.z_end}) {
    if (device(end) == nullptr) reject("{}: there is no device {}", describe(change), end);
  }
}

void Draft::apply(Change& change) {
  const Record* const current = find(change.subject, change.key);
  if (change.kind == Change::Kind::add) {
    if (current != nullptr) reject("{} already exists", describe(change));
    check_addition(change);
  } else if (current == nullptr) {
    reject("there is no {}", describe(change));
  } else if (change.kind == Change::Kind::update) {
    change.before = current->inverse_of(change.after);
  } else {
    if (change.subject == Subject::device && !links_at(change.key).empty()) {
      reject("{} cannot be removed while it has links", describe(change));
    }
    change.before = *current;
  }
  redo(change);
}

void Draft::redo(const Change& change) {
  const Record* const current = find(change.subject, change.key);
  if (change.kind == Change::Kind::add) {
    put(change.subject, change.key, change.after);
  } else if (change.kind == Change::Kind::remove) {
    put(change.subject, change.key, std::nullopt);
  } else if (current != nullptr) {
    Record record = *current;
    record.patch(change.after);
    writes_[index(change.subject)].insert_or_assign(change.key, std::move(record));
  }
}

void Draft::revert(const Change& change) {
  const Record* const current = find(change.subject, change.key);
  std::optional<Record> record = current != nullptr ? std::optional(*current) : std::nullopt;
  change.revert(record);
  put(change.subject, change.key, std::move(record));
}

void Draft::put(Subject subject, std::string_view key, std::optional<Record> record) {
  if (record && inventory_->find(subject, key) == nullptr) {
    if (subject == Subject::device) {
      added_devices_.emplace(key);
    } else if (subject == Subject::link) {
      const Link link = Link::from_key(key);
      added_links_at_[link.a_end].emplace_back(key);
      added_links_at_[link.z_end].emplace_back(key);
    }
  }
  writes_[index(subject)].insert_or_assign(std::string(key), std::move(record));
}

void Draft::commit_to(Inventory& inventory) {
  added_devices_ = {};
  added_links_at_ = {};
  for (const Subject subject : kSubjects) {
    for (Writes& writes = writes_[index(subject)]; !writes.empty(); writes.erase(writes.begin())) {
      inventory.put(subject, writes.begin()->first, std::move(writes.begin()->second));
    }
  }
}

}  // namespace interlock::network
