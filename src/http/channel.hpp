#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/time.hpp"
#include "http/url.hpp"

namespace interlock::http {

// A client's HTTP/1.1 connection. Calls block.
class Channel {
 public:
  struct Answer {
    int status;
    std::string body;
  };

  // Null if nobody listens on that Unix socket.
  static std::unique_ptr<Channel> open(const std::string& socket_path);

  // Throws an `unavailable` error if the server cannot be reached, and an `input` error if it would be in
  // clear text off loopback or its certificate is not vouched for by the PEM file `authority`, or else by the
  // system.
  static std::unique_ptr<Channel> open(const Origin& origin, const Path& authority, Duration patience);

  virtual ~Channel() = default;

  // Waits as long as the server takes, unless given a `patience`. `headers` are whole lines. Throws an
  // `unavailable` error if the connection breaks, after which the channel is of no use.
  virtual Answer exchange(std::string_view method, std::string_view target, std::string_view headers,
                          std::string_view body, std::optional<Duration> patience = std::nullopt) = 0;
};

}  // namespace interlock::http
