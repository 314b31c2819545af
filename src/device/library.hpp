#pragma once

#include <map>
#include <string>
#include <string_view>

#include "device/function.hpp"

namespace interlock::device {

// The built-in functions, and a workspace's functions, templates and drivers as they were at one moment. A
// task keeps the library that it started with, also across a restart. Immutable, so any thread may read it.
class Library {
 public:
  // Content by path within the workspace: all files under functions/, templates/ and drivers/.
  using Files = std::map<std::string, std::string>;

  explicit Library(Files files);

  // `name` may start with "f_". Throws an `input` error if there is no such function or its file is faulty.
  const Function& function(std::string_view name) const;

  const Files& files() const { return files_; }

  // Equal for equal files.
  const std::string& digest() const { return digest_; }

 private:
  Files files_;
  std::string digest_;
  std::map<std::string, Function, std::less<>> functions_;
  std::map<std::string, std::string, std::less<>> faults_;
};

}  // namespace interlock::device
