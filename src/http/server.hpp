#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/files.hpp"
#include "base/loop.hpp"
#include "http/message.hpp"
#include "http/url.hpp"

namespace interlock::http {

// PEM files.
struct Certificate {
  Path chain;
  Path key;
};

// The real event loop, with HTTP/1.1 listeners on it. No connection has a thread of its own.
// It listens from the moment that it is told to; requests queue until run().
class Server : public Loop {
 public:
  static std::unique_ptr<Server> make();

  virtual void listen_locally(const std::string& socket_path) = 0;

  // Port zero stands for any that is free. Throws an `input` error rather than speak clear text off loopback.
  virtual Origin listen(const HostPort& place, const std::optional<Certificate>& certificate) = 0;

  // For new connections. If the files are faulty it throws an `input` error, and keeps what it had.
  virtual void use_certificate(const Certificate& certificate) = 0;

  // Serves until stop(). SIGINT, SIGTERM and SIGHUP call `on_signal`; a second of the first two ends the
  // process.
  virtual void run(Handler handler, std::function<void(int)> on_signal) = 0;

  // Takes in the clients that are already at the door, and accepts no more.
  virtual void close_listeners() = 0;
  virtual void stop() = 0;

  virtual std::size_t connections() const = 0;
  virtual std::size_t unanswered() const = 0;
};

}  // namespace interlock::http
