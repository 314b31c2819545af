#pragma once

#include <string>

#include "base/files.hpp"
#include "engine/transaction.hpp"
#include "importer/request.hpp"

namespace interlock::importer {

// Merges a source within a task, and returns the Report. It locks only the devices that it changes,
// so a long or held task elsewhere does not hold it up. `committed` is the engine's inventory.
Async<std::string> run_import(engine::Transaction& transaction, const network::Inventory& committed,
                              Request request, Path secret_store);

}  // namespace interlock::importer
