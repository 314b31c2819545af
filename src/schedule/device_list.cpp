#include "schedule/device_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/csv.hpp"
#include "base/error.hpp"

namespace interlock::schedule {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

region::NameIndex read_device_list(std::string_view text, std::string_view file) {
  region::NameIndex devices;
  const auto add = [&](std::string_view name, std::size_t line) {
    if (name.size() > kMaxNameSize) reject("{}:{}: a name has at most {} bytes", file, line, kMaxNameSize);
    if (name.find('\0') != std::string_view::npos) reject("{}:{}: this is not UTF-8 text", file, line);
    if (!name.empty()) devices.insert(name);
  };
  if (CsvReader::has_header(text, {"name"})) {
    CsvReader rows(text, file, {"name"});
    for (const std::size_t name = *rows.column("name"); rows.next();) add(trimmed(rows[name]), rows.line());
  } else {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    for (std::size_t line = 1; !text.empty(); ++line) {
      const std::size_t end =
          std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin();
      if (const std::string_view name = trimmed(text.substr(0, end)); !name.starts_with('#')) add(name, line);
      text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    }
  }
  if (devices.size() == 0) reject("{}: the file names no device", file);
  return devices;
}

std::string write_device_list(const std::vector<std::string>& names) {
  std::string text = fmt::format("{}\n", fmt::join(names, "\n"));
  if (text.find('#') == std::string::npos && !CsvReader::has_header(text, {"name"})) return text;
  text = "name,kind\n";  // With one column, a device called `name` would be taken for the header again.
  for (const std::string& name : names) {
    append_csv_cell(text, name);
    text += ",device\n";
  }
  return text;
}

}  // namespace interlock::schedule
