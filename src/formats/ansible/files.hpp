#pragma once

#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "formats/ansible/hosts.hpp"

// Where Ansible looks for things.
namespace interlock::formats::ansible {

// Reads an inventory file, each inventory under a folder, or those that an ansible.cfg names. Returns the
// folders in which group_vars and host_vars may lie, weakest first. Scripts are never run.
std::vector<Path> read_inventories(const Path& path, Hosts& hosts, Inventory& inventory);

// The variables that a group_vars or host_vars folder holds for `name`, weakest first.
std::vector<Attributes> variables_under(const Path& folder, std::string_view name, Inventory& inventory);

// Whether `text` starts as YAML or JSON does, and not as an INI inventory.
bool looks_like_tree(std::string_view text);

}  // namespace interlock::formats::ansible
