#include "schedule/device_list.hpp"

#include <fmt/format.h>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock::schedule {

region::NameIndex read_device_list(std::string_view text, std::string_view file) {
  constexpr std::size_t kMaxNameSize = 1024;
  region::NameIndex devices;
  const auto add = [&](std::string_view name, std::size_t line) {
    if (name.size() > kMaxNameSize) reject("{}:{}: a name has at most {} bytes", file, line, kMaxNameSize);
    if (!name.empty()) devices.insert(name);
  };
  if (CsvReader::has_header(text, {"name"})) {
    CsvReader rows(text, file, {"name"});
    for (const std::size_t name = *rows.column("name"); rows.next();) add(trimmed(rows[name]), rows.line());
  } else {
    text = utf8_text(text, file);
    for (std::size_t line = 1; !text.empty(); ++line) {
      if (const std::string_view name = trimmed(take_line(text)); !name.starts_with('#')) add(name, line);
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
