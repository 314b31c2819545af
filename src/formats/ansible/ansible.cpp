// Ansible's precedence, weakest first: the inventory's group variables, group_vars, the inventory's host
// variables, host_vars. Among groups, `all` is weakest, then they go by depth, priority and name.

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/ansible/files.hpp"
#include "formats/ansible/settings.hpp"
#include "formats/ansible/templates.hpp"
#include "formats/readers.hpp"

namespace interlock::formats {
namespace ansible {
namespace {

constexpr std::string_view kPriority = "ansible_group_priority";

class Inheritance {
 public:
  Inheritance(const Hosts& hosts, const std::vector<Path>& folders, Inventory& inventory)
      : all_(&hosts.groups()[0]), ungrouped_(&hosts.groups()[1]), inventory_(inventory) {
    for (const Path& folder : folders) {
      if (is_directory(folder / "group_vars")) group_folders_.push_back(folder / "group_vars");
      if (is_directory(folder / "host_vars")) host_folders_.push_back(folder / "host_vars");
    }
    for (const Group& group : hosts.groups()) ranked(group, 0);
  }

  // About the size of its variables, at no cost in memory.
  std::size_t bytes_of(const Host& host) {
    std::size_t bytes = inherited_from(host.groups).variables.text().size();
    for (const Attributes* own : host.variables) bytes += own->text().size();
    return bytes;
  }

  Attributes variables_of(const Host& host) {
    const Inherited& inherited = inherited_from(host.groups);
    builder_.set_all(inherited.variables);
    for (const Attributes* own : host.variables) builder_.set_all(*own);
    for (const Attributes& file : from_files(host_folders_, host.name)) builder_.set_all(file);
    return builder_.set("groups", inherited.names).finish();
  }

 private:
  struct Ranked {
    std::size_t depth = 0;
    long priority = 1;
    Attributes own;
    std::optional<std::vector<Attributes>> files;  // Read when a host first needs them.
    bool complete = false;
  };

  struct Inherited {
    Attributes variables;
    std::string names;  // As JSON.
  };

  std::vector<Attributes> from_files(const std::vector<Path>& folders, std::string_view name) {
    std::vector<Attributes> layers;
    for (const Path& folder : folders)
      std::ranges::move(variables_under(folder, name, inventory_), std::back_inserter(layers));
    return layers;
  }

  const Ranked& ranked(const Group& group, std::size_t descent) {
    const auto [entry, is_new] = groups_.try_emplace(&group);
    Ranked& rank = entry->second;
    if (rank.complete) return rank;
    if (!is_new) reject("{}: the group {} contains itself", group.where, quote(group.name));
    rank.depth = &group == all_ ? 0 : 1;
    for (const Group* parent : group.parents) {
      rank.depth =
          descent > kMaxGroupDepth ? descent : std::max(rank.depth, ranked(*parent, descent + 1).depth + 1);
    }
    if (rank.depth > kMaxGroupDepth) reject("{}: groups nest more than {} deep", group.where, kMaxGroupDepth);
    for (const Attributes* layer : group.variables) builder_.set_all(*layer);
    rank.own = builder_.finish();
    rank.priority = std::strtol(rank.own.get_text(kPriority).value_or("1").c_str(), nullptr, 10);
    rank.own.erase(kPriority);
    rank.complete = true;
    return rank;
  }

  std::vector<const Group*> ancestry(const std::vector<Group*>& direct) {
    std::set<const Group*> seen = {all_, ungrouped_};
    std::vector<const Group*> order;
    const auto visit = [&](const std::vector<Group*>& groups) {
      std::ranges::copy_if(groups, std::back_inserter(order),
                           [&](const Group* group) { return seen.insert(group).second; });
    };
    visit(direct);
    for (std::size_t next = 0; next < order.size();) visit(order[next++]->parents);
    std::ranges::sort(order, {}, [this](const Group* group) {
      return std::tie(groups_[group].depth, groups_[group].priority, group->name);
    });
    return order;
  }

  // Worked out once for each distinct list of groups.
  const Inherited& inherited_from(const std::vector<Group*>& direct) {
    const auto [entry, is_new] = inherited_.try_emplace(direct);
    if (!is_new) return entry->second;
    std::vector<const Group*> order = ancestry(direct);
    std::set<std::string_view> names;
    for (const Group* group : order) names.insert(group->name);
    if (order.empty()) order.push_back(ungrouped_);
    order.insert(order.begin(), all_);
    for (const Group* group : order) builder_.set_all(groups_[group].own);
    for (const Group* group : order) {
      auto& files = groups_[group].files;
      if (!files) files = from_files(group_folders_, group->name);
      for (const Attributes& file : *files) builder_.set_all(file);
    }
    return entry->second = {builder_.finish(), string_array(names)};
  }

  const Group* all_;
  const Group* ungrouped_;
  Inventory& inventory_;
  std::vector<Path> group_folders_, host_folders_;
  ObjectBuilder builder_;
  std::unordered_map<const Group*, Ranked> groups_;
  std::map<std::vector<Group*>, Inherited> inherited_;
};

// Ansible takes these words for Booleans, and a template that tests one would find "no" true.
void find_yes_and_no(std::string_view name, JsonView value, std::set<std::string>& names) {
  for (const auto& member : value.members()) find_yes_and_no(member.quoted_name, member.value, names);
  for (const JsonView item : value.items()) find_yes_and_no(name, item, names);
  if (value.json().size() > 5 || name.starts_with("\"ansible_")) return;
  const std::string word = lower_case(value.json());
  if (word == "\"yes\"" || word == "\"no\"" || word == "\"on\"" || word == "\"off\"")
    names.insert(unquote(name));
}

}  // namespace
}  // namespace ansible

void read_ansible(const Path& path, Inventory& inventory) {
  ansible::Hosts hosts;
  const std::vector<Path> folders = ansible::read_inventories(path, hosts, inventory);
  ansible::Inheritance inheritance(hosts, folders, inventory);
  std::size_t bytes = 0;
  for (const ansible::Host& host : hosts.hosts())
    check_bytes(bytes += inheritance.bytes_of(host), path.native());
  std::set<std::string> worded;
  inventory.devices.reserve(hosts.hosts().size());
  for (const ansible::Host& host : hosts.hosts()) {
    Device device = {.name = host.name, .attributes = inheritance.variables_of(host)};
    ansible::find_yes_and_no({}, device.attributes, worded);
    ansible::resolve_templates(device, inventory.secrets);
    ansible::connect_host(device, inventory);
    inventory.add(std::move(device), path.native());
  }
  for (const std::string& name : worded) {
    inventory.warnings.push_back({name, "yes, no, on and off stay text; write true or false for a Boolean"});
  }
}

}  // namespace interlock::formats
