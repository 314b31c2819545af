#pragma once

#include <map>
#include <string>

#include "base/files.hpp"
#include "base/json.hpp"

namespace interlock::workspace {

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

  // The content of each file under functions/, templates/ and drivers/, by its path from the root.
  std::map<std::string, std::string> library_files() const;

 private:
  explicit Workspace(Path root) : root_(std::move(root)) {}

  Path root_;
};

}  // namespace interlock::workspace
