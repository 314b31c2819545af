#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace interlock {

using Path = std::filesystem::path;

// Owns a file descriptor, or none.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void close();

 private:
  int fd_;
};

inline constexpr std::size_t kMaxFileSize = std::size_t{1} << 30;

// Throws an `input` error if the file cannot be read or is longer than `limit` bytes.
std::string read_file(const Path& path, std::size_t limit = kMaxFileSize);

// The same for a file or pipe that is open. `name` is for messages.
std::string read_all(const Descriptor& file, std::string_view name, std::size_t limit = kMaxFileSize);

enum class Privacy { shared, owner_only };

// Replaces the file durably, and whole or not at all. A pipe or device is simply written to.
void write_file(const Path& path, std::string_view content, Privacy privacy = Privacy::shared);

// The running program, and the folder of data that is installed with it.
Path own_program();
Path data_folder();

}  // namespace interlock
