#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Text as people type it into files.
namespace interlock {

// `bytes` without a byte-order mark. Throws an `input` error that names the line unless they are UTF-8 text.
std::string_view utf8_text(std::string_view bytes, std::string_view file);

// Removes the first line from `rest` and returns it without its ending, which is LF, CRLF or CR.
std::string_view take_line(std::string_view& rest);

// Without white space, the no-break space included, at either end.
std::string_view trimmed(std::string_view text);

// With ASCII letters in lower case.
std::string lower_case(std::string_view text);

// Whether `text` is a number that would be printed again just as it is written, which 010 and 17.10 are not.
bool is_exact_number(std::string_view text);

// Appends canonical JSON for an unquoted value: a Boolean for true and false, a number if it is exact, and
// otherwise a string. So 65000:10, 17.10, 010 and NO keep their text.
void append_typed(std::string& out, std::string_view text);

}  // namespace interlock
