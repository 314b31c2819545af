#pragma once

#include <string_view>
#include <utility>

#include "base/files.hpp"

// Tells formats apart by names and by how files begin. The answer is empty where neither says.
namespace interlock::formats {

std::string_view file_format(const Path& file);

// Also gives what to read, since a folder may stand for the one topology or graph in it. Throws an `input`
// error if it holds several.
std::pair<std::string_view, Path> folder_format(const Path& folder);

}  // namespace interlock::formats
