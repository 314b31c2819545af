// CSV: tables of devices and of links, plain or NetBox's.

#include <algorithm>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/files.hpp"
#include "formats/netbox/rows.hpp"
#include "formats/readers.hpp"

namespace interlock::formats {
namespace {

// The columns that say where a link ends. Only the devices' are required.
struct LinkColumns {
  std::string_view a_device, z_device, a_port, z_port, a_type, z_type;
};

constexpr auto kLinkTables = std::to_array<LinkColumns>({
    {"a_end", "z_end", "a_port", "z_port"},
    {"side_a_device", "side_b_device", "side_a_name", "side_b_name", "side_a_type", "side_b_type"},
    {"device_a", "device_b", "termination_a", "termination_b"},
});

// "Mgmt IP" is mgmt_ip.
std::string attribute_name(std::string_view heading) {
  std::string name;
  for (const char c : lower_case(heading)) {
    const bool space = c == ' ' || c == '\t' || c == '\n';
    if (!space || !name.ends_with('_')) name += space ? '_' : c;
  }
  return name;
}

std::vector<std::string_view> listed_names(std::string_view cell) {
  std::vector<std::string_view> names;
  while (!cell.empty()) {
    const std::size_t end = std::min(cell.find_first_of(",;|"), cell.size());
    if (const std::string_view name = trimmed(cell.substr(0, end)); !name.empty()) names.push_back(name);
    cell.remove_prefix(std::min(end + 1, cell.size()));
  }
  return names;
}

std::string cell_value(std::string_view name, std::string_view cell) {
  if (name == "password" || name == "enable_password") return quote(cell);
  if ((cell.starts_with("{\"") && cell.ends_with('}')) || (cell.starts_with('[') && cell.ends_with(']')) ||
      cell == "{}") {
    try {
      return canonical_json(cell, name);
    } catch (const Error&) {
      return quote(cell);
    }
  }
  if (name == "groups") return string_array(listed_names(cell));
  std::string value;
  append_typed(value, cell);
  return value;
}

class Table {
 public:
  // The `own` columns do not become attributes.
  Table(std::string_view text, const Path& file, const CsvReader::Names& required,
        const CsvReader::Names& own, Inventory& inventory)
      : rows(text, file.string(), required) {
    for (const std::string& heading : rows.header()) {
      const bool is_own = std::ranges::count(own, column_key(heading)) > 0;
      names_.push_back(is_own ? "" : attribute_name(heading));
      if (heading.empty()) {
        inventory.skipped.push_back(
            {fmt::format("{}: column {}", rows.where(), names_.size()), "it has no heading"});
      }
    }
  }

  std::string cell(std::optional<std::size_t> column) const {
    return column ? std::string(trimmed(rows[*column])) : "";
  }
  std::string cell(std::string_view heading) const {
    return heading.empty() ? "" : cell(rows.column(heading));
  }

  Attributes attributes() {
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (names_[column].empty() || trimmed(rows[column]).empty()) continue;
      builder_.set(names_[column], cell_value(names_[column], rows[column]));
    }
    return builder_.finish();
  }

  CsvReader rows;

 private:
  std::vector<std::string> names_;
  ObjectBuilder builder_;
};

void read_link_table(std::string_view text, const Path& file, const LinkColumns& columns,
                     Inventory& inventory) {
  Table table(
      text, file, {columns.a_device, columns.z_device},
      {columns.a_device, columns.z_device, columns.a_port, columns.z_port, columns.a_type, columns.z_type},
      inventory);
  const auto end_type = [&](std::string_view column) {
    std::string type = lower_case(table.cell(column));
    if (!type.empty()) return type;
    return std::string(lower_case(table.cell("type")) == "power" ? "dcim.powerport" : "dcim.interface");
  };
  while (table.rows.next()) {
    if (const auto why = why_not_a_link(end_type(columns.a_type), end_type(columns.z_type))) {
      inventory.skipped.push_back({table.rows.where(), *why});
      continue;
    }
    inventory.add(Link{{.device = table.cell(columns.a_device), .port = table.cell(columns.a_port)},
                       {.device = table.cell(columns.z_device), .port = table.cell(columns.z_port)},
                       table.attributes()},
                  table.rows.where());
  }
}

// A row that people add below a table, or between its rows.
bool is_remark(const Device& row) {
  const std::string name = column_key(row.name);
  if (name == "total" || name == "total:" || name == "totals" || name == "grand_total") return true;
  return row.attributes.empty() && (name.starts_with('#') || name.starts_with("```"));
}

// Such as "Gbps", "(km)" or "-".
bool is_unit(std::string_view cell) {
  static constexpr std::string_view kUnits =
      " - % $ € £ usd eur gbp unit units u ru mm cm m km g kg lb ms us µs s sec min h days v a w kw kwh hz "
      "mhz ghz nm db dbm c °c b kb mb gb tb kib mib gib tib bytes bps kbps mbps gbps kbit/s mbit/s gbit/s "
      "mb/s gb/s pps ";
  std::string word = lower_case(trimmed(cell));
  std::erase_if(word, [](char c) { return c == '(' || c == ')' || c == '[' || c == ']'; });
  return word.empty() || kUnits.find(" " + word + " ") != std::string_view::npos;
}

// A device may well be called `a` or `m`, so only a row with no such name is taken for one of units.
bool is_row_of_units(const Table& table, const std::string& name) {
  for (std::size_t column = 0; column < table.rows.header().size(); ++column) {
    if (!is_unit(table.rows[column])) return false;
  }
  return name.empty() || name == "-" || lower_case(name).find("unit") != std::string::npos;
}

void read_device_table(std::string_view text, const Path& file, bool netbox, Inventory& inventory) {
  Table table(text, file, {"name"}, {"name"}, inventory);
  const auto name = table.rows.column("name");
  const auto id = netbox ? table.rows.column("id") : std::nullopt;
  for (bool first = true; table.rows.next(); first = false) {
    Device device = {table.cell(name), table.cell(id), table.attributes()};
    if (first && !device.attributes.empty() && is_row_of_units(table, device.name)) {
      inventory.skipped.push_back({table.rows.where(), "this row gives the columns' units"});
      continue;
    }
    if (device.id.empty() && is_remark(device)) {
      inventory.skipped.push_back({table.rows.where(), "this row is a total or a comment"});
      continue;
    }
    if (netbox) connect_netbox_device(device, inventory);
    device.unresolved = placeholders_in(device.attributes);
    inventory.add(std::move(device), table.rows.where());
  }
}

void read_tables(const Path& path, bool netbox, Inventory& inventory) {
  const std::vector<Path> files = files_at(path, ".csv");
  if (files.empty()) reject("{}: there is no .csv file in this folder", path.string());
  for (const Path& file : files) {
    const std::string text = read_source(file);
    const auto* links = std::ranges::find_if(kLinkTables, [&](const LinkColumns& columns) {
      return CsvReader::has_header(text, {columns.a_device, columns.z_device});
    });
    const bool other_objects = netbox && file != path && !is_netbox_device_table(text);
    if (links != kLinkTables.end()) {
      read_link_table(text, file, *links, inventory);
    } else if (other_objects) {
      inventory.skipped.push_back({file.string(), "it lists neither devices nor cables"});
    } else {
      read_device_table(text, file, netbox, inventory);
    }
  }
}

}  // namespace

void read_csv(const Path& path, Inventory& inventory) { read_tables(path, false, inventory); }

void read_netbox_csv(const Path& path, Inventory& inventory) { read_tables(path, true, inventory); }

}  // namespace interlock::formats
