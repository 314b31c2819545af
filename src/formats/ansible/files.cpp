#include "formats/ansible/files.hpp"

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/files.hpp"

namespace interlock::formats::ansible {
namespace {

constexpr int kMaxFolderDepth = 10;

constexpr auto kVariableExtensions = std::to_array<std::string_view>({"", ".yml", ".yaml", ".json"});

// Those that Ansible passes over in a folder, and the other things that a project keeps beside its inventory.
constexpr auto kOtherExtensions =
    std::to_array<std::string_view>({".bak", ".cfg", ".j2", ".log", ".md", ".orig", ".png", ".pyc", ".pyo",
                                     ".retry", ".rpm", ".rst", ".swp", ".txt"});
constexpr auto kOtherNames = std::to_array<std::string_view>(
    {"group_vars", "host_vars", "vars_plugins", "collections", "files", "library", "playbooks", "roles",
     "tasks", "templates", "vars", "Dockerfile", "LICENSE", "Makefile", "README"});

bool has_variable_extension(const Path& file) {
  return std::ranges::count(kVariableExtensions, extension_of(file)) > 0;
}

void check_folder_depth(const Path& folder, int depth) {
  if (depth > kMaxFolderDepth) reject("{}: folders nest more than {} deep", folder.string(), kMaxFolderDepth);
}

// Returns the reason if the file is not an inventory.
std::optional<std::string> read_inventory_file(const Path& file, Hosts& hosts, Inventory& inventory) {
  const std::string text = read_source(file);
  if (is_vault(text)) return std::string(kVaultReason);
  if (text.starts_with("#!")) return "it is a script, and none is run; import what it prints for --list";
  if ((file.has_extension() && has_variable_extension(file)) || looks_like_tree(text)) {
    return read_tree(text, file.native(), hosts, inventory);
  }
  read_ini(text, file.native(), hosts);
  return std::nullopt;
}

// Returns how many inventories it read.
int read_inventory_folder(const Path& folder, Hosts& hosts, Inventory& inventory, int depth) {
  check_folder_depth(folder, depth);
  int count = 0;
  for (const Path& entry : entries_of(folder)) {
    if (depth > 0 && (entry.filename() == "group_vars" || entry.filename() == "host_vars")) {
      inventory.skipped.push_back(
          {entry.string(), "as in Ansible, it counts only if you import the folder that holds it"});
    }
    if (std::ranges::count(kOtherNames, entry.filename().string()) > 0) continue;
    if (is_directory(entry)) {
      count += read_inventory_folder(entry, hosts, inventory, depth + 1);
    } else if (std::ranges::count(kOtherExtensions, extension_of(entry)) > 0) {
      inventory.skipped.push_back({entry.string(), "its name is not an inventory's"});
    } else if (const auto why = read_inventory_file(entry, hosts, inventory)) {
      inventory.skipped.push_back({entry.string(), *why});
    } else {
      ++count;
    }
  }
  return count;
}

std::vector<Path> configured_inventories(const Path& config) {
  std::vector<Path> paths;
  const std::string text = exists(config) ? read_source(config) : "";
  std::string_view section;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trimmed(take_line(rest));
    if (line.starts_with('[')) section = line;
    const std::size_t equals = line.find_first_of("=:");
    if (!section.starts_with("[defaults]") || trimmed(line.substr(0, equals)) != "inventory") continue;
    std::istringstream list(std::string(line.substr(equals + 1, line.find(" ;") - equals - 1)));
    for (std::string item; std::getline(list, item, ',');) {
      paths.push_back((config.parent_path() / trimmed(item)).lexically_normal());
    }
  }
  return paths;
}

// Returns the folder for its variables.
Path read_inventory(const Path& path, Hosts& hosts, Inventory& inventory) {
  if (is_directory(path)) {
    if (read_inventory_folder(path, hosts, inventory, 0) > 0) return path;
    reject("{}: there is no inventory in this folder", path.string());
  }
  if (const auto why = read_inventory_file(path, hosts, inventory))
    reject("{}: cannot be imported: {}", path.string(), *why);
  return path.parent_path();
}

void read_variable_files(const Path& path, std::vector<Attributes>& layers, Inventory& inventory, int depth) {
  if (is_directory(path)) {
    check_folder_depth(path, depth);
    for (const Path& entry : entries_of(path)) {
      const bool wanted = is_directory(entry) ? !entry.has_extension() : has_variable_extension(entry);
      if (wanted) read_variable_files(entry, layers, inventory, depth + 1);
    }
  } else if (const std::string text = read_source(path); is_vault(text)) {
    inventory.skipped.push_back({path.string(), std::string(kVaultReason)});
  } else {
    layers.push_back(read_variables(text, path.native(), inventory));
  }
}

}  // namespace

std::vector<Path> read_inventories(const Path& path, Hosts& hosts, Inventory& inventory) {
  const Path config = path.filename() == "ansible.cfg" ? path : path / "ansible.cfg";
  const std::vector<Path> configured = configured_inventories(config);
  if (configured.empty())
    return {read_inventory(path == config ? absolute(path).parent_path() : path, hosts, inventory)};
  std::vector<Path> folders;
  const auto add = [&](const Path& folder) {
    const Path real = canonical(absolute(folder / "."));
    if (std::ranges::count(folders, real) == 0) folders.push_back(real);
  };
  for (const Path& each : configured) add(read_inventory(each, hosts, inventory));
  add(config.parent_path());
  return folders;
}

std::vector<Attributes> variables_under(const Path& folder, std::string_view name, Inventory& inventory) {
  std::vector<Attributes> layers;
  if (name.find('/') != std::string_view::npos || name.starts_with('.') || name.empty()) return layers;
  for (const std::string_view extension : kVariableExtensions) {
    const Path path = folder / fmt::format("{}{}", name, extension);
    if (!exists(path)) continue;
    read_variable_files(path, layers, inventory, 0);
    break;
  }
  return layers;
}

bool looks_like_tree(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  while (!text.empty()) {
    std::string_view line = take_line(text);
    line = trimmed(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const std::string_view word = line.substr(0, line.find(' '));
    return word == "---" || word == "-" || word == "%YAML" || word[0] == '{' ||
           (word[0] != ';' && word.ends_with(':') && !word.ends_with("::"));
  }
  return false;
}

}  // namespace interlock::formats::ansible
