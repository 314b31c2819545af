#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"

// The files that a command was asked to write. Each of these throws an `input` error that names the path.

namespace interlock::cli {

// For before long work, so that its result is not lost for want of a folder.
void check_folder_of(const Path& file);

// With those above it, unless it exists.
void make_folder(const Path& folder);

// Writes a file into a folder, which is made if need be. Returns its path.
Path write_into(const Path& folder, const std::string& file, std::string_view content);

}  // namespace interlock::cli
