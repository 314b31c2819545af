#pragma once

#include "formats/inventory.hpp"

namespace interlock::formats::ansible {

// Fills in the templates that only name other variables of the host, such as {{ site.ntp[0] }} and
// {{ inventory_hostname }}. A password that is {{ lookup('env', 'NAME') }} becomes a reference to that
// variable. Any other template, and any Vault value, keeps its text and is listed as unresolved.
void resolve_templates(Device& host, Secrets& secrets);

}  // namespace interlock::formats::ansible
