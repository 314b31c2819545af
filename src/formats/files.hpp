#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace interlock::formats {

// Throws an `input` error if the file cannot be read or is longer than kMaxInventoryBytes.
std::string read_source(const Path& file);

// A folder's entries in order of name, without hidden ones and editors' backups.
std::vector<Path> entries_of(const Path& folder);

// With its dot, in lower case.
std::string extension_of(const Path& file);

// The files in the folder `path` that have this extension, or `path` itself if it is a file.
std::vector<Path> files_at(const Path& path, std::string_view extension);

}  // namespace interlock::formats
