#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/inventory.hpp"

// Writes the document that `inventory list` prints in other tools' formats. Passwords stay references.
namespace interlock::formats {

// One row for each device or link, one column for each attribute. Lists and mappings are JSON.
std::string devices_csv(JsonView listing);
std::string links_csv(JsonView listing);

// An inventory in YAML. A name that Ansible would take for a range or a port is changed, with a warning.
std::string ansible_inventory(JsonView listing, std::vector<Notice>& warnings);

// SimpleInventory's files, by name.
std::map<std::string, std::string> nornir_inventory(JsonView listing);

}  // namespace interlock::formats
