#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/json.hpp"

namespace interlock::workspace {

// The content of each file under the given folders of `root`, by its path from there.
std::map<std::string, std::string> files_in(const Path& root, const std::vector<const char*>& folders);

// The same for functions/, templates/ and drivers/.
std::map<std::string, std::string> library_files_in(const Path& root);

// A folder with interlock.yaml, the user's functions and templates, and private state in .interlock/.
class Workspace {
 public:
  // The workspace at `start` or the nearest above it. Throws an `input` error if there is none.
  static Workspace find(const Path& start);

  // Throws an `input` error if the folder is a workspace already.
  static Workspace create(const Path& folder, bool simulated);

  const Path& root() const { return root_; }
  Path settings_file() const { return root_ / "interlock.yaml"; }

  // Creates it if need be, and makes sure that only its owner can enter it.
  Path state_folder() const;

  // Where the server listens. A socket's path has room for 108 bytes, so it goes through a descriptor of the
  // state folder, and holds as long as the result lives.
  struct Socket {
    Descriptor folder;
    std::string path;
  };
  Socket socket() const;

  // interlock.yaml, checked. Throws an `input` error that names what is wrong with it.
  Json settings() const;

  std::map<std::string, std::string> library_files() const { return library_files_in(root_); }

  // The lock that its server holds, or none if another process has it.
  Descriptor try_lock() const;

 private:
  explicit Workspace(Path root) : root_(std::move(root)) {}

  Path root_;
};

}  // namespace interlock::workspace
