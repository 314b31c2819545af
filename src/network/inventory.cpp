#include "network/inventory.hpp"

#include "network/link.hpp"

namespace interlock::network {

const Record* Inventory::find(Subject subject, std::string_view key) const {
  if (subject == Subject::device) {
    const auto id = names_.find(key);
    return id ? &devices_[*id] : nullptr;
  }
  if (subject == Subject::resource) {
    const auto found = resources_.find(key);
    return found == resources_.end() ? nullptr : &found->second;
  }
  const auto found = links_.find(key);
  return found == links_.end() ? nullptr : &found->second;
}

std::span<const std::string> Inventory::links_at(std::string_view device) const {
  const auto found = links_at_.find(device);
  return found == links_at_.end() ? std::span<const std::string>() : found->second;
}

void Inventory::put(Subject subject, std::string_view key, std::optional<Record> record) {
  ++version_;
  if (subject == Subject::link) {
    put_link(key, std::move(record));
  } else if (subject == Subject::resource) {
    resources_.erase(std::string(key));
    if (record) resources_.emplace(key, std::move(*record));
  } else if (record) {
    const region::NameId id = names_.insert(key);
    if (id >= devices_.size()) devices_.resize(id + 1);
    devices_[id] = std::move(*record);
  } else if (const auto id = names_.find(key)) {
    devices_[*id] = {};
    names_.erase(key);
  }
}

void Inventory::put_link(std::string_view key, std::optional<Record> record) {
  const Link link = Link::from_key(key);
  if (!record) {
    links_.erase(std::string(key));
    for (const std::string& end : {link.a_end, link.z_end}) {
      std::erase(links_at_[end], key);
      if (links_at_[end].empty()) links_at_.erase(end);
    }
  } else if (links_.insert_or_assign(std::string(key), std::move(*record)).second) {
    links_at_[link.a_end].emplace_back(key);
    if (link.z_end != link.a_end) links_at_[link.z_end].emplace_back(key);
  }
}

}  // namespace interlock::network
