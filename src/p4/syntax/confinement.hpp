#pragma once

#include <string>
#include <string_view>

namespace interlock::p4 {

// Whether a path can only lead to something below the folder that it starts in.
bool stays_below(std::string_view path);

// Makes a stranger's source safe to preprocess in a folder of its own: it can then name no file but those in
// that folder and the declarations that Interlock ships. Returns it with blanks for its comments. What could
// get round that is an `input` error with its place in `file`: #line, #pragma, the operators # and ##, and an
// #include that is computed or leads out of the folder.
std::string confined(std::string_view source, std::string_view file);

}  // namespace interlock::p4
