// The one file of the server that sees Asio and Beast.

#include "server/http.hpp"

#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <optional>

#include "base/error.hpp"
#include "server/router.hpp"

namespace interlock::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Local = asio::local::stream_protocol;
using ErrorCode = boost::system::error_code;

struct Traffic {
  HttpServer::Handler handler;
  std::size_t connections = 0;
  std::size_t unanswered = 0;
};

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

class Session final : public Connection, public std::enable_shared_from_this<Session> {
 public:
  Session(Local::socket socket, Traffic& traffic) : socket_(std::move(socket)), traffic_(traffic) {
    ++traffic_.connections;
  }

  void read_request() {
    parser_.emplace();
    parser_->body_limit(kMaxRequestBody);
    parser_->header_limit(kMaxRequestHeader);
    http::async_read_header(
        socket_, buffer_, *parser_, [self = shared_from_this()](ErrorCode error, std::size_t) {
          error || self->parser_->is_done() ? self->take_request(error) : self->read_body();
        });
  }

  void respond(int status, std::string body) override {
    const auto reason = http::obsolete_reason(static_cast<http::status>(status));
    head_ = fmt::format("HTTP/1.1 {} {}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n{}\r\n",
                        status, reason.to_string(), body.size(), keep_alive_ ? "" : "Connection: close\r\n");
    body_ = std::move(body);
    ErrorCode ignored;
    socket_.cancel(ignored);  // NOLINT(bugprone-unused-return-value)
    const std::array<asio::const_buffer, 2> parts = {asio::buffer(head_), asio::buffer(body_)};
    asio::async_write(socket_, parts, [self = shared_from_this()](ErrorCode error, std::size_t) {
      --self->traffic_.unanswered;
      std::string().swap(self->body_);
      error || !self->keep_alive_ ? self->close() : self->read_request();
    });
  }

  void on_close(std::function<void()> notify) override {
    on_close_ = std::move(notify);
    if (!socket_.is_open()) std::exchange(on_close_, nullptr)();
  }

  const std::string& user() const override {
    if (user_.empty()) user_ = account_of(const_cast<Local::socket&>(socket_).native_handle());
    return user_;
  }

 private:
  void read_body() {
    // Beast reads no more at a time than the buffer has room for.
    buffer_.reserve(std::min<std::size_t>(parser_->content_length().value_or(0), 64 << 10));
    http::async_read(socket_, buffer_, *parser_, [self = shared_from_this()](ErrorCode error, std::size_t) {
      self->take_request(error);
    });
  }

  void take_request(ErrorCode error) {
    const bool malformed = error.category() == make_error_code(http::error::bad_method).category() &&
                           error != http::error::end_of_stream && error != http::error::partial_message;
    if (error && !malformed) return close();
    ++traffic_.unanswered;
    keep_alive_ = !error && parser_->keep_alive();
    if (error)
      return respond(400, error_body(Error(Error::Kind::input, "bad HTTP request: " + error.message())));
    watch_for_hang_up();
    auto& message = parser_->get();
    traffic_.handler({message.method_string().to_string(), message.target().to_string(),
                      std::move(message.body()), shared_from_this()});
  }

  // A request may wait for hours, and its client's death must be noticed meanwhile.
  void watch_for_hang_up() {
    socket_.async_receive(asio::buffer(peeked_), Local::socket::message_peek,
                          [self = shared_from_this()](ErrorCode error, std::size_t) {
                            if (error && error != asio::error::operation_aborted) self->hang_up();
                          });
  }

  // The client may only have stopped sending, so it still gets its answer.
  void hang_up() {
    keep_alive_ = false;
    if (on_close_) std::exchange(on_close_, nullptr)();
  }

  void close() {
    if (!socket_.is_open()) return;
    --traffic_.connections;
    socket_.close();
    hang_up();
  }

  Local::socket socket_;
  Traffic& traffic_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::array<char, 1> peeked_{};
  std::string head_;
  std::string body_;
  bool keep_alive_ = true;
  std::function<void()> on_close_;
  mutable std::string user_;
};

class AsioServer final : public HttpServer {
 public:
  explicit AsioServer(std::string socket_path) : socket_path_(std::move(socket_path)) {
    ::unlink(socket_path_.c_str());
    acceptor_.emplace(context_, Local::endpoint(socket_path_));
  }

  Time now() const override { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

  void post(std::function<void()> work) override { asio::post(context_, std::move(work)); }

  Timer after(Duration delay, std::function<void()> work) override {
    auto timer = std::make_shared<asio::steady_timer>(context_, delay);
    timer->async_wait([alive = std::weak_ptr(timer), work = std::move(work)](ErrorCode error) {
      if (!error && !alive.expired()) work();
    });
    return timer;
  }

  void run(Handler handler, std::function<void()> on_signal) override {
    traffic_.handler = std::move(handler);
    asio::signal_set signals(context_, SIGINT, SIGTERM);
    signals.async_wait([&](ErrorCode error, int) {
      signals.clear();  // A second signal ends the process at once.
      if (!error) on_signal();
    });
    accept();
    context_.run();
  }

  void close_listener() override {
    if (!acceptor_->is_open()) return;
    ::unlink(socket_path_.c_str());
    acceptor_->non_blocking(true);
    for (ErrorCode error; !error;) {
      Local::socket socket = acceptor_->accept(error);
      if (!error) std::make_shared<Session>(std::move(socket), traffic_)->read_request();
    }
    acceptor_->close();
  }

  void stop() override { context_.stop(); }
  std::size_t connections() const override { return traffic_.connections; }
  std::size_t unanswered() const override { return traffic_.unanswered; }

 private:
  void accept() {
    acceptor_->async_accept([this](ErrorCode error, Local::socket socket) {
      if (!error) std::make_shared<Session>(std::move(socket), traffic_)->read_request();
      if (!acceptor_->is_open()) return;
      if (!error) return accept();
      pause_ = after(Duration(100), [this] { accept(); });  // Out of descriptors, most likely.
    });
  }

  std::string socket_path_;
  Traffic traffic_;
  asio::io_context context_{1};
  std::optional<Local::acceptor> acceptor_;
  Timer pause_;
};

}  // namespace

std::unique_ptr<HttpServer> HttpServer::listen(const std::string& socket_path) {
  return std::make_unique<AsioServer>(socket_path);
}

}  // namespace interlock::server
