#include "cli/output_files.hpp"

#include <system_error>

#include "base/error.hpp"

namespace interlock::cli {

void check_folder_of(const Path& file) {
  if (file.has_parent_path() && !is_directory(file.parent_path()))
    reject("cannot write {}: its folder does not exist", file.string());
}

void make_folder(const Path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error) reject("cannot make the folder {}: {}", folder.string(), error.message());
}

Path write_into(const Path& folder, const std::string& file, std::string_view content) {
  make_folder(folder);
  write_file(folder / file, content);
  return folder / file;
}

}  // namespace interlock::cli
