#pragma once

#include "cli/command.hpp"
#include "fabric/routing/tables.hpp"

namespace interlock::cli {

struct LoadedFabric {
  fabric::Topology topology;
  std::optional<fabric::Tables> tables;  // If `fabric route` wrote the file.
};

// The options that say which routers and links a command works on.
struct FabricInput {
  std::string file;    // Any inventory. Empty for the workspace's.
  std::string format;  // Empty to have it recognised.
  std::optional<std::string> without;
  bool skip_drained = false;
  bool skip_failed = false;
  bool numbers_matter = false;  // Traffic names endpoints by number, so none may be left out.

  void add_options(Command& command);  // FILE, and all of the below.
  void add_filters(Command& command);  // Its format, and what to leave out.

  fabric::Topology topology(const Console& console) const;
  LoadedFabric load(const Console& console) const;
};

// Throws unless the file has tables.
LoadedFabric load_routes(const std::string& file, const Console& console);

}  // namespace interlock::cli
