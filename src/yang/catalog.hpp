#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "yang/schema.hpp"

// A workspace's schemas. Each is compiled once, and again when the folder yang/ changes. Any thread may call
// these; the first call for a schema can take seconds.
//
// A module's text is yang/NAME@REVISION.yang if there is one, else the device's own, else yang/NAME.yang.
// Folders within yang/ are searched too.

namespace interlock::yang {

// All modules in yang/, with all their features.
std::shared_ptr<const Schema> workspace_schema(const Path& workspace);

// Names the schema that `modules` make. Calls `fetch` only for those without a revision, whose text may
// change.
std::string schema_name(const std::vector<Module>& modules, const Schema::Source& fetch);

// The schema of a device. What it takes from `fetch` is kept under .interlock/yang/, so that it is asked once
// for all devices of that `name`. A device that lists no modules has those in yang/.
std::shared_ptr<const Schema> device_schema(const Path& workspace, const std::string& name,
                                            const std::vector<Module>& modules, const Schema::Source& fetch);

// A schema that device_schema() made, now or before a restart. Null if there is none.
std::shared_ptr<const Schema> kept_schema(const Path& workspace, const std::string& name);

}  // namespace interlock::yang
