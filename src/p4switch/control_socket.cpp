#include "p4switch/control_socket.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "remote/channel.hpp"

namespace interlock::p4switch {
namespace {

constexpr std::size_t kMaxMessage = std::size_t{256} << 20;

// Binds or connects. The address goes through the open folder, since a path may be too long for one.
bool attach(const Descriptor& socket, const Path& path, int (*how)(int, const sockaddr*, socklen_t)) {
  const Descriptor folder(open(absolute(path).parent_path().c_str(), O_PATH | O_CLOEXEC));
  if (!folder) return false;
  const std::string name = fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string());
  sockaddr_un address = {.sun_family = AF_UNIX};
  if (name.size() >= sizeof address.sun_path) reject("{}: the socket's own name is too long", path.string());
  name.copy(address.sun_path, name.size());
  return how(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

Descriptor stream_socket() { return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

void limit_waits(const Descriptor& socket, Duration timeout) {
  const timeval limit = {.tv_sec =
                             std::max<long>(std::chrono::ceil<std::chrono::seconds>(timeout).count(), 1)};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket.get(), SOL_SOCKET, option, &limit, sizeof limit);
}

void send_message(const Descriptor& socket, const Json& message) {
  const std::string text = to_text(message);
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t sent = send(socket.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0) fail_system("cannot write to the control socket");
    rest.remove_prefix(sent);
  }
  shutdown(socket.get(), SHUT_WR);
}

Json receive_message(const Descriptor& socket) {
  return parse_json(read_all(socket, "the control socket", kMaxMessage), "the control socket");
}

}  // namespace

ControlSocket::ControlSocket(Path path) : path_(std::move(path)), socket_(stream_socket()) {
  if (attach(stream_socket(), path_, connect)) reject("a switch is already listening on {}", path_.string());
  if (is_socket(path_)) remove(path_);
  if (exists(path_)) reject("{} exists, and is not a socket", path_.string());
  if (fchmod(socket_.get(), 0600) != 0 || !attach(socket_, path_, bind) || listen(socket_.get(), 64) != 0) {
    fail_system("cannot listen on " + path_.string());
  }
}

ControlSocket::~ControlSocket() {
  std::error_code ignored;
  remove(path_, ignored);
}

void ControlSocket::serve(Duration patience, const std::function<Json(const Json&)>& answer) const {
  pollfd waiting = {socket_.get(), POLLIN};
  if (poll(&waiting, 1, std::chrono::ceil<std::chrono::milliseconds>(patience).count()) <= 0) return;
  const Descriptor peer(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  limit_waits(peer, std::chrono::seconds(10));
  Json reply;
  try {
    reply = answer(receive_message(peer));
  } catch (const std::exception& error) {
    reply = {{"error", error.what()}};
  }
  try {
    send_message(peer, reply);
  } catch (const Error&) {
    return;  // Whoever asked has gone, and finds out by asking again.
  }
}

Json ask(const Path& socket, const Json& request, Duration timeout) {
  const Descriptor peer = stream_socket();
  limit_waits(peer, timeout);
  if (!attach(peer, socket, connect))
    reject("no switch listens on {}: start one with `interlock p4 switch`", socket.string());
  Json reply;
  try {
    send_message(peer, request);
    reply = receive_message(peer);
  } catch (const Error& error) {
    throw remote::NoAnswer(fmt::format("the switch on {} did not answer: {}", socket.string(), error.what()));
  }
  if (reply.contains("error")) reject("{}", reply["error"].get<std::string>());
  return reply;
}

}  // namespace interlock::p4switch
