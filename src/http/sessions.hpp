#pragma once

#include <chrono>
#include <list>

#include "http/message.hpp"
#include "http/stream.hpp"

namespace interlock::http {

inline constexpr std::size_t kMaxHeader = 256 << 10;

// What a client on TCP is allowed: this long for a header or while idle and unknown, and this pace for a
// body.
inline constexpr std::chrono::seconds kPatience{10};
inline constexpr std::size_t kLeastBytesPerSecond = 32 << 10;

// Beyond this many connections that are not yet trusted, the oldest of them is dropped.
inline constexpr std::size_t kMaxStrangers = 1000;

class Session;

// Speaks HTTP/1.1 on a server's streams. It does no I/O but through them.
class Sessions {
 public:
  void set_handler(Handler handler) { handler_ = std::move(handler); }

  void begin(std::unique_ptr<Stream> stream);

  // Call every second or so.
  void drop_slow_clients();

  std::size_t connections() const { return strangers_.size() + trusted_.size(); }
  std::size_t unanswered() const { return unanswered_; }

 private:
  friend class Session;
  using List = std::list<std::shared_ptr<Session>>;

  Handler handler_;
  List strangers_;  // Oldest first.
  List trusted_;
  std::size_t unanswered_ = 0;
};

}  // namespace interlock::http
