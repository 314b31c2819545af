#pragma once

#include <string>
#include <string_view>

#include "formats/inventory.hpp"

namespace interlock::importer {

// A source to merge into the inventory. The command reads it; the server, which never opens users' files,
// gets it in this form.
struct Request {
  std::string source;      // Tells this source from others across imports.
  bool prune = false;      // Remove the devices that it no longer lists.
  bool overwrite = false;  // Replace values that tasks have set.
  formats::Inventory inventory;
};

// As JSON, without the notices. Reading throws an `input` error for any other document.
std::string encode(const Request& request);
Request decode_request(std::string body);

}  // namespace interlock::importer
