// The one file of the client that sees Asio and Beast.

#include "client/connection.hpp"

#include <fcntl.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/error.hpp"

namespace interlock::client {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Local = asio::local::stream_protocol;

class LocalConnection final : public Connection {
 public:
  bool connect(const std::string& path) {
    socket_.open();
    // A task attached to this connection must end with this process, not with its children.
    ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
    boost::system::error_code error;
    return !socket_.connect(Local::endpoint(path), error);
  }

  Response exchange(std::string_view method, std::string_view target, std::string_view body) override {
    const std::string head = fmt::format(
        "{} {} HTTP/1.1\r\nHost: interlock\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n",
        method, target, body.size());
    boost::system::error_code error;
    // If the server refuses the request half way, its answer says more than the failed write does.
    asio::write(socket_, std::array<asio::const_buffer, 2>{asio::buffer(head), asio::buffer(body)}, error);
    http::response_parser<http::string_body> parser;
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    http::read(socket_, buffer_, parser, error);
    if (error) fail(Error::Kind::unavailable, "lost the connection to the server: {}", error.message());
    return {static_cast<int>(parser.get().result_int()), std::move(parser.get().body())};
  }

  LocalConnection() { buffer_.reserve(64 << 10); }  // Beast reads no more at a time than fits.

 private:
  asio::io_context context_{1};
  Local::socket socket_{context_};
  boost::beast::flat_buffer buffer_;
};

}  // namespace

std::unique_ptr<Connection> Connection::open(const std::string& socket_path) {
  auto connection = std::make_unique<LocalConnection>();
  return connection->connect(socket_path) ? std::move(connection) : nullptr;
}

}  // namespace interlock::client
