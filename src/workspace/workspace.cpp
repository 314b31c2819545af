#include "workspace/workspace.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "workspace/settings.hpp"

namespace interlock::workspace {
namespace {

namespace fs = std::filesystem;

// Every task keeps a copy of these files, so firmware images and the like belong elsewhere.
constexpr std::size_t kMaxLibrarySize = 64 << 20;

bool is_litter(const Path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name.ends_with('~') || name == "__pycache__";
}

}  // namespace

Workspace Workspace::find(const Path& start) {
  std::error_code error;
  const Path first = fs::canonical(start, error);
  if (error) reject("{}: {}", start.string(), error.message());
  for (Path folder = first;; folder = folder.parent_path()) {
    if (fs::exists(Workspace(folder).settings_file(), error)) return Workspace(folder);
    if (folder == folder.parent_path()) break;
  }
  reject(
      "{} is not in a workspace: there is no interlock.yaml in it or above it; make one with `interlock init "
      "DIR`",
      first.string());
}

Workspace Workspace::create(const Path& folder, bool simulated) {
  if (fs::exists(Workspace(folder).settings_file()))
    reject("{} is a workspace already", fs::weakly_canonical(folder).string());
  for (const char* part : {"functions", "templates", "rules", "packages"}) {
    std::error_code error;
    fs::create_directories(folder / part, error);
    if (error) reject("cannot make {}: {}", folder.string(), error.message());
  }
  Workspace workspace(fs::canonical(folder));
  workspace.state_folder();
  write_file(workspace.settings_file(), first_settings(simulated));
  return workspace;
}

Path Workspace::state_folder() const {
  Path folder = root_ / ".interlock";
  if (::mkdir(folder.c_str(), 0700) == 0) write_file(folder / ".gitignore", "*\n", Privacy::owner_only);
  if (::chmod(folder.c_str(), 0700) != 0) fail_system("cannot use " + folder.string());
  return folder;
}

Workspace::Socket Workspace::socket() const {
  Descriptor folder(::open(state_folder().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) fail_system("cannot open " + state_folder().string());
  std::string path = fmt::format("/proc/self/fd/{}/server.sock", folder.get());
  return {std::move(folder), std::move(path)};
}

Json Workspace::settings() const {
  return read_settings(read_file(settings_file(), 1 << 20), settings_file());
}

Descriptor Workspace::try_lock() const {
  const Path path = state_folder() / "server.lock";
  Descriptor lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock) fail_system("cannot open " + path.string());
  return ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : Descriptor();
}

std::map<std::string, std::string> library_files_in(const Path& root) {
  return files_in(root, {"functions", "templates", "drivers"});
}

std::map<std::string, std::string> files_in(const Path& root, const std::vector<const char*>& folders) {
  std::map<std::string, std::string> files;
  std::size_t total = 0;
  for (const char* part : folders) {
    if (!fs::is_directory(root / part)) continue;
    const auto options = fs::directory_options::follow_directory_symlink;
    for (fs::recursive_directory_iterator entry(root / part, options), end; entry != end; ++entry) {
      if (is_litter(entry->path())) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file()) {
        total += entry->file_size();
        if (total > kMaxLibrarySize) {
          reject("{}: {}/ may hold {} MB in all", entry->path().string(), fmt::join(folders, "/, "),
                 kMaxLibrarySize >> 20);
        }
        files[entry->path().lexically_relative(root)] = read_file(entry->path(), kMaxLibrarySize);
      }
    }
  }
  return files;
}

}  // namespace interlock::workspace
