#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/loop.hpp"

namespace interlock::server {

inline constexpr std::size_t kMaxRequestBody = std::size_t{1} << 30;
inline constexpr std::size_t kMaxRequestHeader = 256 << 10;

// A client's connection. It carries one request at a time.
class Connection {
 public:
  virtual ~Connection() = default;

  // Answers the current request with a JSON body. Harmless if the client has gone.
  virtual void respond(int status, std::string body) = 0;

  // Sets what to call when the client goes, even in the middle of a request; at once if it has gone already.
  virtual void on_close(std::function<void()> notify) = 0;

  // The name of the client's account.
  virtual const std::string& user() const = 0;
};

struct HttpRequest {
  std::string method;
  std::string target;
  std::string body;
  std::shared_ptr<Connection> connection;
};

// The real event loop, with an HTTP/1.1 listener on it. No connection has a thread of its own.
class HttpServer : public Loop {
 public:
  using Handler = std::function<void(HttpRequest)>;

  // Listens on a Unix socket at once. Requests queue until run().
  static std::unique_ptr<HttpServer> listen(const std::string& socket_path);

  // Serves until stop(). SIGINT and SIGTERM call `on_signal`.
  virtual void run(Handler handler, std::function<void()> on_signal) = 0;

  // Takes in the clients that are already at the door, and accepts no more.
  virtual void close_listener() = 0;
  virtual void stop() = 0;

  virtual std::size_t connections() const = 0;
  virtual std::size_t unanswered() const = 0;
};

}  // namespace interlock::server
