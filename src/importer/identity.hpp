#pragma once

#include <string>
#include <vector>

#include "importer/provenance.hpp"
#include "importer/request.hpp"
#include "network/draft.hpp"

namespace interlock::importer {

// Which stored device each of a source's devices is, and what it is called from now on.
struct Identities {
  struct Match {
    std::string name;
    const std::string* stored = nullptr;  // Its name so far, among `devices`; null if it is new.
  };

  std::vector<Match> matches;              // In the source's order.
  std::vector<const std::string*> absent;  // The source listed these before, and does not now.
};

// A device is known by its id where the source has ids, and otherwise by its name. Rows with neither an id
// nor a name of their own are told apart by their values. Unnamed devices and repeated names get a suffix,
// and a device keeps the name that it has until the source renames it. `devices` is all that `view` holds.
Identities identify(const Request& request, const network::Draft& view,
                    const std::vector<std::string>& devices);

}  // namespace interlock::importer
