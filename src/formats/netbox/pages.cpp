#include "formats/netbox/pages.hpp"

#include <charconv>

#include "base/error.hpp"
#include "formats/files.hpp"
#include "formats/netbox/rows.hpp"
#include "formats/readers.hpp"

namespace interlock::formats {
namespace {

// "devices" from https://host/api/dcim/devices/7/ or https://host/api/dcim/devices/?offset=50.
std::string endpoint_in(const std::string& url) {
  const std::size_t api = url.rfind("/api/", url.find('?'));
  const std::size_t slash = api == std::string::npos ? api : url.find('/', api + 5);
  if (slash == std::string::npos) return {};
  return url.substr(slash + 1, url.find_first_of("/?", slash + 1) - slash - 1);
}

std::string kind_of_page(JsonView page, JsonView row, std::string_view where) {
  for (const JsonView url : {row["url"], page["next"], page["previous"]}) {
    if (std::string kind = endpoint_in(url.text()); !kind.empty()) return kind;
  }
  const Attributes fields = row.attributes();
  if (fields.find("a_terminations") || fields.find("termination_a")) return "cables";
  if (fields.find("device")) return "interfaces";
  const bool is_device = fields.find("device_type") || fields.find("device_role") ||
                         fields.find("platform") || (fields.find("site") && !fields.find("u_height"));
  const std::string stem = Path(where).stem();
  const std::string named = stem.substr(0, stem.find_last_not_of("0123456789-_") + 1);
  return is_device || named.starts_with("device-") || named == "devices" ? "devices" : named;
}

}  // namespace

NetboxPages::Page NetboxPages::add(std::string_view json, std::string_view where, std::string kind) {
  const std::string text = canonical_json(json, where);
  const JsonView page(text);
  const JsonView results = page.is_array() ? page : page["results"];
  if (!results.is_array())
    reject("{}: this is not a page of NetBox's API: it has no list of `results`", where);
  const std::vector<JsonView> rows = results.items();
  if (kind.empty()) kind = kind_of_page(page, rows.empty() ? JsonView() : rows.front(), where);

  Tally& tally = kinds_[kind];
  std::size_t count = 0;
  const std::string count_text = page["count"].text();
  std::from_chars(count_text.data(), count_text.data() + count_text.size(), count);
  tally.count = std::max(tally.count, count);
  const std::size_t known = tally.ids.size();
  for (const JsonView& row : rows) {
    std::string id = row["id"].text();
    if (id.empty()) reject("{}: result {} has no id", where, &row - rows.data() + 1);
    if (!tally.ids.insert(std::move(id)).second) {
      ++tally.repeats;
    } else if (kind == "devices") {
      add_netbox_device(row, where, inventory_);
    } else if (kind == "cables") {
      add_netbox_cable(row, where, inventory_);
    }
  }
  return {page["next"].text(), tally.ids.size() - known};
}

void NetboxPages::finish(std::string_view where) {
  for (const auto& [kind, tally] : kinds_) {
    if (tally.ids.size() < tally.count) {
      reject("{}: incomplete: NetBox counts {} {}, but the pages hold {} distinct ids; nothing was imported",
             where, tally.count, kind, tally.ids.size());
    }
    if (kind != "devices" && kind != "cables") {
      inventory_.skipped.push_back(
          {fmt::format("{} {}", tally.ids.size(), kind), "only devices and cables are imported"});
    } else if (tally.repeats > 0) {
      inventory_.skipped.push_back(
          {fmt::format("{} rows of {}", tally.repeats, kind), "they repeat an earlier id"});
    }
  }
}

void read_netbox_pages(const Path& path, Inventory& inventory) {
  const std::vector<Path> files = files_at(path, ".json");
  if (files.empty()) reject("{}: there is no .json file in this folder", path.string());
  NetboxPages pages(inventory);
  for (const Path& file : files) pages.add(read_source(file), file.native());
  pages.finish(path.native());
}

}  // namespace interlock::formats
