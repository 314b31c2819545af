#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "formats/inventory.hpp"

namespace interlock::formats {

std::vector<std::string> import_formats();

bool is_url(std::string_view location);

// Whether a source may name this machine's secrets. NetBox has many authors, so its pages and tables are not
// the user's own wherever they are kept.
enum class Trust { none, own_file, granted };

// Reads a file, a folder or a NetBox's URL. With no `format`, the name and the content decide. Throws an
// `input` error that names the file, line and cause. Only a URL leads to a connection, and nothing is run.
Inventory read_inventory(const std::string& location, const std::string& format = {},
                         const std::string& netbox_token = {}, Trust trust = Trust::none);

}  // namespace interlock::formats
