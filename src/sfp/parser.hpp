#pragma once

#include <string>

#include "base/files.hpp"
#include "sfp/program.hpp"

namespace interlock::sfp {

// Each adds what a file declares, and what it includes, to `program`. A file that is included twice is read
// once. Bad syntax is an `input` error with the file, the line and a caret.
void parse_file(Program& program, const Path& path);
void parse_text(Program& program, const Path& path, std::string_view text);

}  // namespace interlock::sfp
