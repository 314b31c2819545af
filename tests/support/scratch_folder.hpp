#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace interlock::testing {

// An empty folder in memory, where syncs cost nothing. It is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = "/dev/shm/interlock-test-XXXXXX";
    path_ = ::mkdtemp(name.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::filesystem::path operator/(const char* name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace interlock::testing
