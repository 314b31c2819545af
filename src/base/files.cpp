#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace interlock {
namespace {

bool write_all(const Descriptor& file, std::string_view content) {
  while (file && !content.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(file.get(), content.data(), content.size()));
    if (count < 0) return false;
    content.remove_prefix(count);
  }
  return static_cast<bool>(file);
}

}  // namespace

void Descriptor::close() {
  if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

std::string read_file(const Path& path, std::size_t limit) {
  return read_all(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), path.native(), limit);
}

std::string read_all(const Descriptor& file, std::string_view name, std::size_t limit) {
  const auto unreadable = [&] { reject("{}: {}", name, std::generic_category().message(errno)); };
  const auto check_size = [&](std::size_t size) {
    if (size > limit) reject("{}: larger than the limit of {} bytes", name, limit);
  };
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) unreadable();
  check_size(status.st_size);

  std::string content;
  content.reserve(status.st_size);
  std::array<char, 65536> buffer;
  while (const ssize_t count = TEMP_FAILURE_RETRY(::read(file.get(), buffer.data(), buffer.size()))) {
    if (count < 0) unreadable();
    check_size(content.size() + count);
    content.append(buffer.data(), count);
  }
  return content;
}

void write_file(const Path& path, std::string_view content, Privacy privacy) {
  const std::string doing = "cannot write " + path.string();
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) {
    if (!write_all(Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC)), content)) fail_system(doing);
    return;
  }
  const Path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  const std::string draft = fmt::format("{}.{}.tmp", target.string(), ::gettid());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                               privacy == Privacy::owner_only ? 0600 : 0666));
  if (!write_all(file, content) || ::fsync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    if (cause == ENOENT || cause == ENOTDIR) reject("{}: its folder does not exist", doing);
    if (cause == EISDIR) reject("{}: it is a folder", doing);
    errno = cause;
    fail_system(doing);
  }
  const Descriptor folder(::open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder && ::fsync(folder.get()) != 0) fail_system(doing);
}

Path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

Path data_folder() { return own_program().parent_path().parent_path() / "share" / "interlock"; }

}  // namespace interlock
