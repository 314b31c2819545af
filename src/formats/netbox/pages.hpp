#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>

#include "formats/inventory.hpp"

namespace interlock::formats {

// Pages of NetBox's REST API, which may arrive in any order and repeat or drop rows.
class NetboxPages {
 public:
  struct Page {
    std::string next;  // The link to the following page, if any.
    std::size_t new_rows = 0;
  };

  explicit NetboxPages(Inventory& inventory) : inventory_(inventory) {}

  // `kind` is the endpoint, such as "devices". If it is empty, the page itself must show it.
  Page add(std::string_view json, std::string_view where, std::string kind = {});

  // Throws an `input` error if any kind has fewer distinct ids than the largest count on its pages.
  void finish(std::string_view where);

 private:
  struct Tally {
    std::size_t count = 0;
    std::size_t repeats = 0;
    std::unordered_set<std::string> ids;
  };

  Inventory& inventory_;
  std::map<std::string, Tally> kinds_;
};

}  // namespace interlock::formats
