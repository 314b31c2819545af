#include "engine/edits.hpp"

#include "base/error.hpp"

namespace interlock::engine {
namespace {

using network::Change;
using network::Link;
using network::Subject;

void require_member(const Transaction& transaction, AreaId area, const Names& members,
                    const std::string& name) {
  if (!std::ranges::binary_search(members, name)) {
    reject("{} is not a device of the region {}", name, transaction.region(area).label());
  }
}

Change update_of(const network::Draft& view, Subject subject, std::string key, const std::string& attribute,
                 const network::Attributes& patch) {
  // The rules believe this attribute, so it must not deny what was done to the device.
  if (subject == Subject::device && attribute == "drained" && patch.find(attribute) != "true" &&
      view.device(key)->attributes.find(attribute) == "true") {
    reject("{} is drained, and setting `drained` would not change that; apply f_undrain", key);
  }
  Change change = {Change::Kind::update, subject, std::move(key), {patch}};
  // A value that a task sets is no longer one that an import left unresolved.
  if (const auto unresolved = view.find(subject, change.key)->notes.find("unresolved")) {
    auto rest = network::Attributes::from_text(std::string(*unresolved));
    rest.erase(attribute);
    if (rest.text() != *unresolved) change.after.notes.set("unresolved", rest.empty() ? "null" : rest.text());
  }
  return change;
}

// Locks the far end of each link of the devices, and returns the links' keys. They are listed again after the
// wait, in which a held task may have taken a far end away with its links.
Async<Names> lock_links_at(Transaction& transaction, const Names& devices) {
  Names locked;
  while (true) {
    Names keys;
    for (const std::string& device : devices)
      std::ranges::move(transaction.view().links_at(device), std::back_inserter(keys));
    sort_distinct(keys);
    if (std::ranges::includes(locked, keys)) co_return keys;
    Names ends;
    for (const std::string& key : keys) {
      const Link link = Link::from_key(key);
      ends.insert(ends.end(), {link.a_end, link.z_end});
    }
    co_await transaction.lock_names(std::move(ends));
    locked = std::move(keys);
  }
}

// The key of the link as it is stored, which may be the other way round.
std::optional<std::string> stored_key(const network::Draft& view, const Link& link) {
  for (const std::string& key : {link.key(), link.reversed().key()}) {
    if (view.find(Subject::link, key) != nullptr) return key;
  }
  return std::nullopt;
}

}  // namespace

Async<Names> keys_of(Transaction& transaction, AreaId area, Subject subject, Mode mode) {
  Names devices = co_await transaction.devices(area, mode);
  if (subject == Subject::device) co_return devices;
  Names keys = transaction.view(area).links_within(devices);
  sort_distinct(keys);
  co_return keys;
}

Async<> set_attribute(Transaction& transaction, AreaId area, Subject subject, std::string attribute,
                      Values values) {
  if (attribute.empty()) reject("an attribute needs a name");
  Names keys = co_await keys_of(transaction, area, subject, Mode::exclusive);
  std::vector<Change> changes;
  network::Attributes patch;
  if (values.all) {
    patch.set(attribute, *values.all);
    changes.reserve(keys.size());
    for (std::string& key : keys)
      changes.push_back(update_of(transaction.view(), subject, std::move(key), attribute, patch));
  }
  for (auto& [key, value] : values.each) {
    if (!std::ranges::binary_search(keys, key)) {
      if (subject == Subject::link) {
        reject("{} is not a link of the region {}", Link::from_key(key).label(),
               transaction.region(area).label());
      }
      if (transaction.has_given_up_on(key)) continue;
      require_member(transaction, area, keys, key);
    }
    patch.set(attribute, value);
    changes.push_back(update_of(transaction.view(), subject, std::move(key), attribute, patch));
  }
  co_await transaction.edit("set", std::move(changes));
}

Async<> add_devices(Transaction& transaction, AreaId area,
                    std::vector<std::pair<std::string, network::Attributes>> devices) {
  Names names;
  std::vector<Change> changes;
  for (auto& [name, attributes] : devices) {
    if (!transaction.region(area).contains(name)) {
      reject("{} lies outside the region {}", name, transaction.region(area).label());
    }
    names.push_back(name);
    changes.push_back({Change::Kind::add, Subject::device, std::move(name), {std::move(attributes)}});
  }
  co_await transaction.devices(area, Mode::exclusive);
  co_await transaction.lock_names(std::move(names));
  co_await transaction.edit("add", std::move(changes));
}

Async<> remove_devices(Transaction& transaction, AreaId area, std::optional<Names> names) {
  const Names members = co_await transaction.devices(area, Mode::exclusive);
  if (!names) names = members;
  sort_distinct(*names);
  for (const std::string& name : *names) require_member(transaction, area, members, name);
  const Names links = co_await lock_links_at(transaction, *names);
  std::vector<Change> changes;
  for (const std::string& key : links) changes.push_back({Change::Kind::remove, Subject::link, key});
  for (const std::string& name : *names) changes.push_back({Change::Kind::remove, Subject::device, name});
  co_await transaction.edit("remove", std::move(changes));
}

Async<> rename_device(Transaction& transaction, AreaId area, std::string name, std::string new_name) {
  const Names members = co_await transaction.devices(area, Mode::exclusive);
  require_member(transaction, area, members, name);
  const Names both = {name, new_name};
  co_await transaction.lock_names(both);
  const Names links = co_await lock_links_at(transaction, both);

  const network::Draft& view = transaction.view();
  require_member(transaction, area, view.devices(region::Region::from_names(both)), name);
  std::vector<Change> changes = {{Change::Kind::add, Subject::device, new_name, *view.device(name)}};
  for (const std::string& key : links) {
    Link link = Link::from_key(key);
    if (link.a_end == name) link.a_end = new_name;
    if (link.z_end == name) link.z_end = new_name;
    changes.push_back({Change::Kind::remove, Subject::link, key});
    changes.push_back({Change::Kind::add, Subject::link, link.key(), *view.find(Subject::link, key)});
  }
  changes.push_back({Change::Kind::remove, Subject::device, name});
  co_await transaction.edit("rename", std::move(changes));
}

Async<> add_link(Transaction& transaction, AreaId area, Link link, network::Attributes attributes) {
  const Names members = co_await transaction.devices(area, Mode::exclusive);
  require_member(transaction, area, members, link.a_end);
  require_member(transaction, area, members, link.z_end);
  while (link.a_port.empty() && link.z_port.empty() && stored_key(transaction.view(), link)) ++link.index;
  std::vector<Change> changes = {{Change::Kind::add, Subject::link, link.key(), {std::move(attributes)}}};
  co_await transaction.edit("add", std::move(changes));
}

Async<> remove_link(Transaction& transaction, AreaId area, Link link) {
  const Names members = co_await transaction.devices(area, Mode::exclusive);
  require_member(transaction, area, members, link.a_end);
  require_member(transaction, area, members, link.z_end);
  std::vector<Change> changes = {
      {Change::Kind::remove, Subject::link, stored_key(transaction.view(), link).value_or(link.key())}};
  co_await transaction.edit("remove", std::move(changes));
}

}  // namespace interlock::engine
