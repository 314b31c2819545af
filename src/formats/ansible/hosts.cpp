#include "formats/ansible/hosts.hpp"

#include "base/error.hpp"

namespace interlock::formats::ansible {

Hosts::Hosts() {
  for (const std::string_view name : {"all", "ungrouped"}) group(name, {}).declared = true;
}

Group& Hosts::group(std::string_view name, std::string_view where) {
  if (const auto known = group_named_.find(name); known != group_named_.end()) return *known->second;
  Group& added = groups_.emplace_back(Group{std::string(name), std::string(where)});
  group_named_.emplace(added.name, &added);
  return added;
}

Host& Hosts::host(std::string_view name) {
  if (const auto known = host_named_.find(name); known != host_named_.end()) return *known->second;
  Host& added = hosts_.emplace_back(Host{std::string(name)});
  host_named_.emplace(added.name, &added);
  return added;
}

void Hosts::add_pattern(std::string_view pattern, Group& group, Attributes variables,
                        std::string_view where) {
  constexpr std::size_t kMaxMentions = 10 * kMaxDevices;
  const Pattern expanded = expand_pattern(pattern, where);
  mentions_ += expanded.names.size();
  if (mentions_ > kMaxMentions) {
    reject("{}: groups list more than the limit of {} hosts in all", where, kMaxMentions);
  }
  const Attributes* own = variables.empty() ? nullptr : keep(std::move(variables));
  const Attributes* port =
      expanded.port ? keep(ObjectBuilder().set("ansible_port", std::to_string(*expanded.port)).finish())
                    : nullptr;
  for (const std::string& name : expanded.names) {
    Host& named = host(name);
    if (hosts_.size() > kMaxDevices) reject("{}: more than the limit of {} devices", where, kMaxDevices);
    if (port != nullptr && named.groups.empty()) named.variables.push_back(port);
    if (own != nullptr) named.variables.push_back(own);
    named.groups.push_back(&group);
  }
}

}  // namespace interlock::formats::ansible
