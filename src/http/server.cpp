#include "http/server.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "http/sessions.hpp"
#include "http/tcp_options.hpp"

namespace interlock::http {
namespace {

namespace asio = boost::asio;
using Protocol = asio::generic::stream_protocol;
using Socket = asio::basic_stream_socket<Protocol, asio::io_context::executor_type>;
using Acceptor = asio::basic_socket_acceptor<Protocol, asio::io_context::executor_type>;
using ErrorCode = boost::system::error_code;

std::string account_of(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return "unknown";
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer;
  ::getpwuid_r(peer.uid, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? entry.pw_name : std::to_string(peer.uid);
}

asio::ip::tcp::endpoint as_tcp(const Protocol::endpoint& generic) {
  asio::ip::tcp::endpoint endpoint;
  std::memcpy(endpoint.data(), generic.data(), std::min(generic.size(), endpoint.capacity()));
  return endpoint;
}

class SocketStream final : public Stream {
 public:
  SocketStream(Socket socket, bool local, asio::ssl::context* tls)
      : socket_(std::move(socket)), local_(local) {
    ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
    if (!local) set_tcp_options(socket_.native_handle());
    // The first read then does the handshake.
    if (tls != nullptr) SSL_set_accept_state(tls_.emplace(socket_, *tls).native_handle());
  }

  void read(std::span<char> room, std::function<void(std::size_t)> done) override {
    auto then = [done = std::move(done)](ErrorCode error, std::size_t size) { done(error ? 0 : size); };
    const auto buffer = asio::buffer(room.data(), room.size());
    tls_ ? tls_->async_read_some(buffer, std::move(then)) : socket_.async_read_some(buffer, std::move(then));
  }

  void write(std::string_view head, std::string_view body, std::function<void(bool)> done) override {
    auto then = [done = std::move(done)](ErrorCode error, std::size_t) { done(!error); };
    const std::array<asio::const_buffer, 2> parts = {asio::buffer(head), asio::buffer(body)};
    tls_ ? asio::async_write(*tls_, parts, std::move(then))
         : asio::async_write(socket_, parts, std::move(then));
  }

  void stop_sending() override { ::shutdown(socket_.native_handle(), SHUT_WR); }
  void close() override { socket_.close(); }
  bool is_local() const override { return local_; }

  std::string peer() override {
    ErrorCode ignored;
    return local_ ? account_of(socket_.native_handle())
                  : as_tcp(socket_.remote_endpoint(ignored)).address().to_string();
  }

 private:
  Socket socket_;
  bool local_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
};

class AsioServer final : public Server {
 public:
  Time now() const override { return wall_time(); }

  void post(std::function<void()> work) override { asio::post(context_, std::move(work)); }

  Timer after(Duration delay, std::function<void()> work) override {
    auto timer = std::make_shared<asio::steady_timer>(context_, delay);
    timer->async_wait([alive = std::weak_ptr(timer), work = std::move(work)](ErrorCode error) {
      if (!error && !alive.expired()) work();
    });
    return timer;
  }

  void listen_locally(const std::string& socket_path) override {
    ::unlink(socket_path.c_str());
    open(asio::local::stream_protocol::endpoint(socket_path), socket_path, false);
  }

  Origin listen(const HostPort& place, const std::optional<Certificate>& certificate) override {
    Origin origin = {place, certificate.has_value()};
    if (certificate) use_certificate(*certificate);
    try {
      const asio::ip::tcp::endpoint endpoint =
          *asio::ip::tcp::resolver(context_).resolve(place.host, std::to_string(place.port)).begin();
      if (!certificate && !endpoint.address().is_loopback())
        reject("{} is not loopback, so it needs TLS: give --tls-cert and --tls-key", place.host);
      const Door& door = open(endpoint, "", origin.tls);
      origin.place.port = as_tcp(door.acceptor.local_endpoint()).port();
      return origin;
    } catch (const boost::system::system_error& error) {
      reject("cannot listen on {}: {}", origin.authority(), error.code().message());
    }
  }

  void use_certificate(const Certificate& certificate) override {
    const std::string chain = read_file(certificate.chain);
    const std::string key = read_file(certificate.key);
    auto tls = std::make_unique<asio::ssl::context>(asio::ssl::context::tls_server);
    SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
    SSL_CTX_set_default_passwd_cb(tls->native_handle(), [](char*, int, int, void*) { return 0; });
    ErrorCode error;
    if (tls->use_certificate_chain(asio::buffer(chain), error))
      reject("{} is not a certificate in PEM form", certificate.chain.string());
    if (tls->use_private_key(asio::buffer(key), asio::ssl::context::pem, error) ||
        SSL_CTX_check_private_key(tls->native_handle()) != 1) {
      reject("{} is not the unencrypted PEM key of {}", certificate.key.string(), certificate.chain.string());
    }
    tls_ = std::move(tls);  // Connections keep OpenSSL's part of the old one alive.
  }

  void run(Handler handler, std::function<void(int)> on_signal) override {
    sessions_.set_handler(std::move(handler));
    asio::signal_set signals(context_, SIGINT, SIGTERM, SIGHUP);
    await_signal(signals, on_signal);
    sweep();
    context_.run();
  }

  void close_listeners() override {
    for (Door& door : doors_) {
      if (!door.acceptor.is_open()) continue;
      if (!door.path.empty()) ::unlink(door.path.c_str());
      door.acceptor.non_blocking(true);
      for (ErrorCode error; !error;) {
        Socket socket = door.acceptor.accept(context_.get_executor(), error);
        if (!error) let_in(door, std::move(socket));
      }
      door.acceptor.close();
    }
  }

  void stop() override { context_.stop(); }
  std::size_t connections() const override { return sessions_.connections(); }
  std::size_t unanswered() const override { return sessions_.unanswered(); }

 private:
  struct Door {
    Acceptor acceptor;
    std::string path;  // Of a Unix socket.
    bool tls = false;
    Timer pause;
  };

  Door& open(const Protocol::endpoint& endpoint, const std::string& path, bool tls) {
    Door& door = doors_.emplace_back(Door{Acceptor(context_.get_executor(), endpoint), path, tls});
    ::fcntl(door.acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    accept(door);
    return door;
  }

  void accept(Door& door) {
    door.acceptor.async_accept(context_.get_executor(), [this, &door](ErrorCode error, Socket socket) {
      if (!error) let_in(door, std::move(socket));
      if (!door.acceptor.is_open()) return;
      if (!error) return accept(door);
      door.pause = after(Duration(100), [this, &door] { accept(door); });  // Out of descriptors, most likely.
    });
  }

  void let_in(const Door& door, Socket socket) {
    sessions_.begin(std::make_unique<SocketStream>(std::move(socket), !door.path.empty(),
                                                   door.tls ? tls_.get() : nullptr));
  }

  static void await_signal(asio::signal_set& signals, const std::function<void(int)>& on_signal) {
    signals.async_wait([&](ErrorCode error, int signal) {
      if (error) return;
      signal == SIGHUP ? await_signal(signals, on_signal) : signals.clear();
      on_signal(signal);
    });
  }

  void sweep() {
    sessions_.drop_slow_clients();
    next_sweep_ = after(Duration(1000), [this] { sweep(); });
  }

  asio::io_context context_{1};
  std::unique_ptr<asio::ssl::context> tls_;
  Sessions sessions_;
  std::list<Door> doors_;
  Timer next_sweep_;
};

}  // namespace

std::unique_ptr<Server> Server::make() { return std::make_unique<AsioServer>(); }

}  // namespace interlock::http
