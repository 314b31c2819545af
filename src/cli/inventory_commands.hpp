#pragma once

#include <string>
#include <vector>

#include "cli/server_access.hpp"
#include "formats/inventory.hpp"

// What the files of the `inventory` commands share.

namespace interlock::cli {

void add_import_command(Command& inventory);

// The server's listing of the committed devices and the links between them, as JSON text.
std::string fetch_listing(const Console& console, const DeviceChoice& choice);

// Under `heading`, each reason with some of the things that it concerns. Nothing if there are none.
std::string describe_notices(std::string_view heading, const std::vector<formats::Notice>& notices);

// An import's report, as importer::Report writes it. A preview lists each change.
std::string describe_import(formats::JsonView report, bool preview);

std::string describe_listing(formats::JsonView listing);

}  // namespace interlock::cli
