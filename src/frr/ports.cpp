#include "frr/ports.hpp"

#include <net/if.h>

#include <algorithm>

#include "remote/text.hpp"

namespace interlock::frr {

std::string interface_name(std::string_view port) {
  constexpr std::size_t kLongest = IFNAMSIZ - 1;
  constexpr std::size_t kHead = 2;
  std::string name(port);
  std::ranges::replace_if(name, [](char c) { return !remote::is_plain({&c, 1}, "._"); }, '-');
  if (name.size() > kLongest) name.erase(kHead, name.size() - kLongest);  // Ports differ at their ends.
  return name;
}

}  // namespace interlock::frr
