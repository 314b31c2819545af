#include "http/channel.hpp"

#include <fcntl.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/error.hpp"
#include "http/tcp_options.hpp"

namespace interlock::http {
namespace {

using ResponseParser = boost::beast::http::response_parser<boost::beast::http::string_body>;
using Generic = boost::asio::generic::stream_protocol;
using Failure = boost::system::error_code;
using Deadline = std::optional<std::chrono::steady_clock::time_point>;

Deadline deadline_after(std::optional<Duration> patience) {
  return patience ? Deadline(std::chrono::steady_clock::now() + *patience) : std::nullopt;
}

class SocketChannel final : public Channel {
 public:
  Failure connect(const Generic::endpoint& endpoint, Deadline deadline) {
    socket_ = Generic::socket(context_, endpoint.protocol());
    // A task attached to this connection must end with this process, not with its children.
    ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
    Failure failure;
    if (!deadline) return socket_.connect(endpoint, failure);
    socket_.async_connect(endpoint, [&](Failure result) { failure = result; });
    return finish(deadline) ? failure : boost::asio::error::timed_out;
  }

  void connect(const Origin& origin, const Path& authority, Duration patience) {
    host_ = origin.authority();
    Failure failure;
    for (const auto& found : boost::asio::ip::tcp::resolver(context_).resolve(
             origin.place.host, std::to_string(origin.place.port), failure)) {
      if (!origin.tls && !found.endpoint().address().is_loopback())
        reject("{} is not loopback, and a token must not travel in clear text: use https://", origin.url());
      if (failure = connect(found.endpoint(), deadline_after(patience)); !failure) break;
    }
    if (!failure) set_tcp_options(socket_.native_handle());
    if (!failure && origin.tls) failure = shake_hands(origin, authority, deadline_after(patience));
    if (failure) fail(Error::Kind::unavailable, "cannot reach {}: {}", origin.url(), failure.message());
  }

  Answer exchange(std::string_view method, std::string_view target, std::string_view headers,
                  std::string_view body, std::optional<Duration> patience) override {
    const std::string head = fmt::format(
        "{} {} HTTP/1.1\r\nHost: {}\r\n{}Content-Type: application/json\r\nContent-Length: {}\r\n\r\n",
        method, target, host_, headers, body.size());
    const std::array<boost::asio::const_buffer, 2> parts = {boost::asio::buffer(head),
                                                            boost::asio::buffer(body)};
    // If the server refuses the request half way, its answer says more than the failed write does.
    Failure failure;
    tls_ ? boost::asio::write(*tls_, parts, failure) : boost::asio::write(socket_, parts, failure);
    ResponseParser parser;
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    parser.eager(true);
    const Deadline deadline = deadline_after(patience);
    for (std::string input; !parser.is_done();) {
      input += read(deadline, failure);
      if (!failure) input.erase(0, parser.put(boost::asio::buffer(input), failure));
      if (failure && failure != boost::beast::http::error::need_more)
        fail(Error::Kind::unavailable, "lost the connection to the server: {}", failure.message());
    }
    return {static_cast<int>(parser.get().result_int()), std::move(parser.get().body())};
  }

 private:
  // Waits for the operation that is under way. False if it had to be given up.
  bool finish(Deadline deadline) {
    context_.restart();
    context_.run_until(*deadline);
    if (context_.stopped()) return true;
    socket_.close();
    context_.run();
    return false;
  }

  Failure shake_hands(const Origin& origin, const Path& authority, Deadline deadline) {
    boost::asio::ssl::context trust(boost::asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(trust.native_handle(), TLS1_2_VERSION);
    trust.set_verify_mode(boost::asio::ssl::verify_peer);
    Failure failure;
    if (authority.empty()) {
      trust.set_default_verify_paths();
    } else if (trust.add_certificate_authority(boost::asio::buffer(read_file(authority)), failure)) {
      reject("{} is not a certificate in PEM form", authority.string());
    }
    SSL* const ssl = tls_.emplace(socket_, trust).native_handle();
    const char* const host = origin.place.host.c_str();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host) != 1) {
      SSL_set1_host(ssl, host);
      SSL_set_tlsext_host_name(ssl, host);
    }
    tls_->async_handshake(boost::asio::ssl::stream_base::client, [&](Failure result) { failure = result; });
    if (!finish(deadline)) return boost::asio::error::timed_out;
    if (const long verdict = SSL_get_verify_result(ssl); verdict != X509_V_OK) {
      reject("the certificate of {} is not trusted: {}; --ca or INTERLOCK_CA names its authority",
             origin.url(), X509_verify_cert_error_string(verdict));
    }
    if (failure.category() == boost::asio::error::get_ssl_category() &&
        ERR_GET_REASON(failure.value()) == SSL_R_WRONG_VERSION_NUMBER)
      reject("{} does not speak TLS; on loopback, try http://", origin.authority());
    return failure;
  }

  std::string_view read(Deadline deadline, Failure& failure) {
    const auto room = boost::asio::buffer(room_);
    if (!deadline)
      return {room_.data(), tls_ ? tls_->read_some(room, failure) : socket_.read_some(room, failure)};
    std::size_t size = 0;
    const auto then = [&](Failure result, std::size_t got) { failure = result, size = got; };
    tls_ ? tls_->async_read_some(room, then) : socket_.async_read_some(room, then);
    if (!finish(deadline)) failure = boost::asio::error::timed_out;
    return {room_.data(), size};
  }

  boost::asio::io_context context_{1};
  Generic::socket socket_{context_};
  std::optional<boost::asio::ssl::stream<Generic::socket&>> tls_;
  std::string host_ = "interlock";
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): untouched pages are free.
  std::array<char, 64 << 10> room_;
};

}  // namespace

std::unique_ptr<Channel> Channel::open(const std::string& socket_path) {
  auto channel = std::make_unique_for_overwrite<SocketChannel>();
  const boost::asio::local::stream_protocol::endpoint endpoint(socket_path);
  return channel->connect(endpoint, std::nullopt) ? nullptr : std::move(channel);
}

std::unique_ptr<Channel> Channel::open(const Origin& origin, const Path& authority, Duration patience) {
  auto channel = std::make_unique_for_overwrite<SocketChannel>();
  channel->connect(origin, authority, patience);
  return channel;
}

}  // namespace interlock::http
