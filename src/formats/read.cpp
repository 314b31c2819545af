#include "formats/read.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/yaml.hpp"
#include "formats/files.hpp"
#include "formats/netbox/live.hpp"
#include "formats/readers.hpp"
#include "formats/recognise.hpp"
#include "formats/references.hpp"

namespace interlock::formats {
namespace {

struct Reader {
  std::string_view format;
  void (*read)(const Path&, Inventory&);
};

constexpr auto kReaders = std::to_array<Reader>({{"ansible", read_ansible},
                                                 {"containerlab", read_containerlab},
                                                 {"csv", read_csv},
                                                 {"gml", read_gml},
                                                 {"graphml", read_graphml},
                                                 {"json", read_listing},
                                                 {"netbox-csv", read_netbox_csv},
                                                 {"netbox-rest", read_netbox_pages},
                                                 {"nornir", read_nornir}});

void disarm_unless_trusted(Inventory& inventory) {
  if (inventory.trusted) return;
  disarm_references(inventory);
  disarm_settings(inventory);
}

// A file that is not recognised may simply be broken, and the fault is the more useful message.
void check_syntax(const Path& file) {
  const std::string extension = extension_of(file);
  if (extension == ".json") canonical_json(read_source(file), file.native());
  if (extension == ".yml" || extension == ".yaml") YamlDocument(read_source(file), file.native()).root();
}

}  // namespace

std::vector<std::string> import_formats() {
  std::vector<std::string> names = {"netbox"};
  for (const Reader& reader : kReaders) names.emplace_back(reader.format);
  std::ranges::sort(names);
  return names;
}

bool is_url(std::string_view location) {
  return location.starts_with("http://") || location.starts_with("https://");
}

Inventory read_inventory(const std::string& location, const std::string& format,
                         const std::string& netbox_token, Trust trust) {
  Inventory inventory = {.format = format, .trusted = trust == Trust::granted};
  if (is_url(location)) {
    if (!format.empty() && !format.starts_with("netbox")) reject("only NetBox can be imported from a URL");
    inventory.format = "netbox-rest";
    read_live_netbox(location, netbox_token, inventory);
    disarm_unless_trusted(inventory);
    return inventory;
  }
  Path path = location;
  if (std::error_code error; !exists(path, error)) reject("{}: no such file or folder", location);
  if (format == "netbox") {
    const std::vector<Path> tables = files_at(path, ".csv");
    inventory.format = !tables.empty() && extension_of(tables[0]) == ".csv" ? "netbox-csv" : "netbox-rest";
  } else if (is_directory(path) && (format.empty() || format == "containerlab")) {
    std::tie(inventory.format, path) = folder_format(path);
  } else if (format.empty() && !is_other(path)) {
    inventory.format = file_format(path);
  }
  const auto* reader = std::ranges::find(kReaders, inventory.format, &Reader::format);
  if (reader == kReaders.end()) {
    check_syntax(path);
    reject("{}: cannot tell which kind of inventory this is; give --format, one of {}", location,
           fmt::join(import_formats(), ", "));
  }
  if (trust == Trust::own_file) inventory.trusted = !inventory.format.starts_with("netbox");
  reader->read(path, inventory);
  disarm_unless_trusted(inventory);
  return inventory;
}

}  // namespace interlock::formats
