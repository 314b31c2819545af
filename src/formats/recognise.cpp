#include "formats/recognise.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/ansible/files.hpp"
#include "formats/files.hpp"
#include "formats/netbox/rows.hpp"

namespace interlock::formats {
namespace {

std::string head_of(const Path& file) {
  std::string head(1 << 18, '\0');
  std::ifstream stream(file, std::ios::binary);
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  return head.substr(head.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

// A YAML file's keys at the top and one level down, judged by indentation, which costs no parse.
struct Outline {
  explicit Outline(std::string_view text) {
    std::size_t second_indent = 0;
    while (!text.empty()) {
      const std::string_view line = take_line(text);
      const std::size_t indent = line.find_first_not_of(' ');
      if (indent == std::string_view::npos || line[indent] == '#' || line.find(':') == std::string_view::npos)
        continue;
      std::string key(trimmed(line.substr(0, line.find(':'))));
      std::erase_if(key, [](char c) { return c == '"' || c == '\''; });
      if (indent == 0) {
        top.insert(key);
        second_indent = 0;
        const std::string_view rest = trimmed(line.substr(line.find(':') + 1));
        if (rest.starts_with('{')) second.emplace(trimmed(rest.substr(1, rest.find(':') - 1)));
      } else if (second_indent == 0 || indent == second_indent) {
        second.insert(key);
        second_indent = indent;
      }
    }
  }

  std::set<std::string> top, second;
};

std::string_view yaml_format(const Path& file, std::string_view head) {
  const Outline keys(head);
  if (keys.top.contains("topology")) return "containerlab";
  if (keys.top.contains("inventory") && file.stem() == "config") return "nornir";
  if (keys.top.contains("all") || keys.top.contains("plugin") || keys.second.contains("hosts") ||
      keys.second.contains("children") || keys.second.contains("vars")) {
    return "ansible";
  }
  const auto has = [&](const char* field) { return keys.second.contains(field); };
  const bool nornir = std::ranges::any_of(
      std::array{"hostname", "groups", "data", "platform", "port", "username", "connection_options"}, has);
  return nornir || file.stem() == "hosts" ? "nornir" : "";
}

// By whichever telling key comes first.
std::string_view json_format(std::string_view head) {
  constexpr auto kSigns =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"\"results\"", "netbox-rest"},
                                                                    {"\"attributes\"", "json"},
                                                                    {"\"a_end\"", "json"},
                                                                    {"\"_meta\"", "ansible"},
                                                                    {"\"hosts\"", "ansible"},
                                                                    {"\"children\"", "ansible"}});
  if (trimmed(head).starts_with('[')) return "netbox-rest";
  const auto* first =
      std::ranges::min_element(kSigns, {}, [&](const auto& sign) { return head.find(sign.first); });
  if (head.find(first->first) != std::string_view::npos) return first->second;
  return head.find("\"devices\"") != std::string_view::npos ? "json" : "";
}

}  // namespace

std::string_view file_format(const Path& file) {
  const std::string extension = extension_of(file);
  const std::string head = head_of(file);
  if (extension == ".xlsx" || extension == ".xls" || extension == ".ods") {
    reject("{}: save the sheet as CSV in UTF-8, and import that", file.string());
  }
  if (head.starts_with(R"({"devices": [)") || head.starts_with(R"({"devices":[)")) return "json";
  if (extension_of(file.stem()) == ".clab") return "containerlab";
  if (extension == ".graphml" || trimmed(head).starts_with('<')) return "graphml";
  if (extension == ".gml") return "gml";
  if (extension == ".ini" || file.filename() == "ansible.cfg") return "ansible";
  const auto table_format = [&] { return is_netbox_device_table(head) ? "netbox-csv" : "csv"; };
  if (extension == ".csv" || extension == ".tsv") return table_format();
  if (extension == ".json" || trimmed(head).starts_with('{')) return json_format(head);
  if (extension == ".yml" || extension == ".yaml") return yaml_format(file, head);
  if (CsvReader::has_header(head, {"name"})) return table_format();
  return ansible::looks_like_tree(head) && !file.stem().string().starts_with("hosts")
             ? yaml_format(file, head)
             : "ansible";
}

std::pair<std::string_view, Path> folder_format(const Path& folder) {
  std::map<std::string_view, std::vector<Path>> found;
  for (const Path& entry : entries_of(folder)) {
    const std::string name = entry.filename();
    const std::string extension = extension_of(entry);
    if (name == "group_vars" || name == "host_vars" || name == "ansible.cfg") return {"ansible", folder};
    const bool prose = extension == ".md" || extension == ".txt" || name == "LICENSE" || name == "README";
    const bool telling =
        std::ranges::count(std::array{"", ".csv", ".gml", ".graphml", ".ini", ".json", ".yaml", ".yml"},
                           extension) > 0;
    if (is_directory(entry) || prose || !(telling || entry.stem() == "hosts" || entry.stem() == "inventory"))
      continue;
    const std::string_view format = file_format(entry);
    if (format == "nornir" && (entry.stem() == "hosts" || entry.stem() == "config")) return {format, folder};
    if (!format.empty()) found[format].push_back(entry);
  }
  if (found.empty() && is_directory(folder / "inventory")) return folder_format(folder / "inventory");
  if (found.contains("netbox-csv")) found.erase("csv");
  if (found.empty()) return {"", folder};
  const auto& [format, files] =
      *(found.contains("containerlab") ? found.find("containerlab") : found.begin());
  const bool whole = format == "ansible" || format.ends_with("csv") || format == "netbox-rest";
  if ((found.size() > 1 && format != "containerlab") || (!whole && files.size() > 1)) {
    reject("{}: this folder holds more than one inventory ({} and {}); name the one to import",
           folder.string(), files.front().filename().string(),
           (files.size() > 1 && !whole ? files : found.rbegin()->second).back().filename().string());
  }
  return {format, whole ? folder : files.front()};
}

}  // namespace interlock::formats
