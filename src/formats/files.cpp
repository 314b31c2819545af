#include "formats/files.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/inventory.hpp"

namespace interlock::formats {

std::string read_source(const Path& file) { return read_file(file, kMaxInventoryBytes); }

std::vector<Path> entries_of(const Path& folder) {
  std::error_code error;
  std::vector<Path> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    const bool backup = name.ends_with('~') || name.starts_with("~$");
    if (!name.starts_with('.') && !backup && !entry.is_other()) entries.push_back(entry.path());
  }
  if (error) reject("{}: {}", folder.string(), error.message());
  std::ranges::sort(entries);
  return entries;
}

std::string extension_of(const Path& file) { return lower_case(file.extension().string()); }

std::vector<Path> files_at(const Path& path, std::string_view extension) {
  if (!is_directory(path)) return {path};
  std::vector<Path> files = entries_of(path);
  std::erase_if(files, [&](const Path& file) { return extension_of(file) != extension; });
  return files;
}

}  // namespace interlock::formats
