#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace interlock::client {

// An HTTP/1.1 connection over a Unix socket. Calls block, for as long as the server takes.
class Connection {
 public:
  struct Response {
    int status;
    std::string body;
  };

  // Null if nobody listens there.
  static std::unique_ptr<Connection> open(const std::string& socket_path);

  virtual ~Connection() = default;

  // Throws an `unavailable` error if the connection breaks.
  virtual Response exchange(std::string_view method, std::string_view target, std::string_view body) = 0;
};

}  // namespace interlock::client
