#include <algorithm>

#include "base/csv.hpp"
#include "formats/export.hpp"

namespace interlock::formats {
namespace {

std::string table_of(const std::vector<JsonView>& entries, const std::vector<std::string_view>& fields) {
  std::map<std::string, std::size_t> columns;
  for (const JsonView entry : entries) {
    for (const auto& member : entry["attributes"].members()) columns.try_emplace(member.name());
  }
  std::vector<std::string> cells(fields.begin(), fields.end());
  for (auto& [name, column] : columns) {
    column = cells.size();
    // Readers ignore the case of headings, so these must differ in more than that.
    std::string heading = name;
    while (std::ranges::count(cells, column_key(heading), column_key) > 0) heading.insert(0, "attribute_");
    cells.push_back(heading);
  }
  std::string out;
  const auto write_row = [&] {
    for (std::string& cell : cells) {
      append_csv_cell(out, std::exchange(cell, {}));
      out += &cell == &cells.back() ? '\n' : ',';
    }
  };
  write_row();
  for (const JsonView entry : entries) {
    for (std::size_t field = 0; field < fields.size(); ++field) cells[field] = entry[fields[field]].text();
    for (const auto& member : entry["attributes"].members())
      cells[columns[member.name()]] = JsonView(member.value).text();
    write_row();
  }
  return out;
}

}  // namespace

std::string devices_csv(JsonView listing) { return table_of(listing["devices"].items(), {"name"}); }

std::string links_csv(JsonView listing) {
  return table_of(listing["links"].items(), {"a_end", "a_port", "z_end", "z_port"});
}

}  // namespace interlock::formats
