#include "formats/ansible/hosts.hpp"

#include <set>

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
  const std::size_t size = pattern_size(pattern, where);
  mentions_ += size;
  if (mentions_ > kMaxMentions) {
    reject("{}: groups list more than the limit of {} hosts in all", where, kMaxMentions);
  }
  if (size > 1 && ranges_.emplace(pattern).second) in_ranges_ += size;
  if (in_ranges_ > kMaxDevices)
    reject("{}: ranges expand to more than the limit of {} devices", where, kMaxDevices);
  Mention mention = {std::string(pattern), &group, variables.empty() ? nullptr : keep(std::move(variables)),
                     std::string(where)};
  if (size == 1 && waiting_.empty()) return add_hosts(mention);
  waiting_.push_back(std::move(mention));
}

void Hosts::expand() {
  for (const Mention& mention : waiting_) {
    std::size_t each = mention.variables != nullptr ? mention.variables->text().size() : 0;
    for (const Group* group : std::set<const Group*>{mention.group, &groups_.front()}) {
      for (const Attributes* variables : group->variables) each += variables->text().size();
    }
    check_bytes(each * pattern_size(mention.pattern, mention.where), mention.where);
  }
  for (const Mention& mention : std::exchange(waiting_, {})) add_hosts(mention);
}

void Hosts::add_hosts(const Mention& mention) {
  const auto& [pattern, group, own, where] = mention;
  const Pattern expanded = expand_pattern(pattern, where);
  const Attributes* port =
      expanded.port ? keep(ObjectBuilder().set("ansible_port", std::to_string(*expanded.port)).finish())
                    : nullptr;
  for (const std::string& name : expanded.names) {
    Host& named = host(name);
    if (hosts_.size() > kMaxDevices) reject("{}: more than the limit of {} devices", where, kMaxDevices);
    if (port != nullptr && named.groups.empty()) named.variables.push_back(port);
    if (own != nullptr) named.variables.push_back(own);
    named.groups.push_back(group);
  }
}

}  // namespace interlock::formats::ansible
