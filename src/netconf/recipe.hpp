#pragma once

#include <optional>
#include <string>

#include "remote/templates.hpp"

namespace interlock::netconf {

// What a function does on a NETCONF device, rendered. At most one of the two is there.
struct Recipe {
  std::optional<std::string> edit;  // Configuration to merge.
  std::optional<std::string> rpc;   // An operation to send.
  std::string expect;               // Text that the operation's reply must have.
  std::string probe;                // With `rpc`: the operation of the function's `reconnect`.

  // Throws an `input` error if the function has no way to run here, unless it pushes the store's tree.
  static Recipe render(remote::Request& request, device::Reply& reply, const device::Function& function,
                       remote::Templates& templates);
};

// Rendered XML with the templates' escapes undone, in which values can be searched for.
std::string plain_text(std::string xml);

// Whether the function works on the store's config tree, to which its recipe is just the template.
bool uses_store(const device::Function& function);

}  // namespace interlock::netconf
