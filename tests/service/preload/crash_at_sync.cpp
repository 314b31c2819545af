// Preloaded into a server, this kills it at a chosen write to the disk. The file that $CRASH_COUNTDOWN names
// loses a byte at each sync, and the sync that takes its last is fatal.

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace {

int sync_or_die(long call, int descriptor) {
  const char* const countdown = std::getenv("CRASH_COUNTDOWN");
  struct stat status = {};
  if (countdown != nullptr && ::stat(countdown, &status) == 0 && status.st_size > 0 &&
      ::truncate(countdown, status.st_size - 1) == 0 && status.st_size == 1) {
    ::kill(::getpid(), SIGKILL);
  }
  return static_cast<int>(::syscall(call, descriptor));
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] int fsync(int fd) { return sync_or_die(SYS_fsync, fd); }
[[gnu::visibility("default")]] int fdatasync(int fildes) { return sync_or_die(SYS_fdatasync, fildes); }
}
