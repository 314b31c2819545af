#include "lab/entry.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/error.hpp"

namespace interlock::lab {

Visit::Visit(const Lab& lab, std::string_view id)
    : home_(::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)) {
  if (!home_ || ::setns(lab.network_of(id).get(), CLONE_NEWNET) != 0)
    fail_system(fmt::format("cannot enter the lab's node {}", id));
}

Visit::~Visit() { ::setns(home_.get(), CLONE_NEWNET); }

Launch launch_on(const Lab& lab, std::string_view device, const std::vector<std::string>& command) {
  const auto init = lab.init_of(lab.node(device).id);
  if (!init) fail(Error::Kind::unavailable, "{} is rebooting", device);
  Launch launch = {.arguments = {"nsenter", fmt::format("--target={}", *init), "--net", "--mount", "--pid",
                                 "--uts", "--ipc", "--wd=.", "--"},
                   .environment = own_environment()};
  (*launch.environment)["PATH"].insert(0, "/usr/local/sbin:").append(":/usr/sbin:/sbin");
  (*launch.environment)["HOME"] = "/var/lib/lab";
  launch.arguments.insert(launch.arguments.end(), command.begin(), command.end());
  return launch;
}

void pass_connection(const Lab& lab, std::string_view id, int port) {
  const Visit visit(lab, id);
  const Descriptor connection(::socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (::connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    fail_system(fmt::format("cannot connect to the lab's node {}", id));
  }
  char byte = 0;
  iovec data = {&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message = {
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  *header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  const int fd = connection.get();
  std::memcpy(CMSG_DATA(header), &fd, sizeof fd);
  if (::sendmsg(STDOUT_FILENO, &message, 0) < 0) fail_system("cannot hand the connection to ssh");
}

}  // namespace interlock::lab
