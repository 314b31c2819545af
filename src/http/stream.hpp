#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace interlock::http {

// The bytes to and from one client, in clear or under TLS. One read and one write may be under way at a time.
// Each calls `done` once, later, and borrows its buffers until then.
class Stream {
 public:
  virtual ~Stream() = default;

  // Zero bytes means that no more will come.
  virtual void read(std::span<char> room, std::function<void(std::size_t)> done) = 0;
  virtual void write(std::string_view head, std::string_view body, std::function<void(bool whole)> done) = 0;

  virtual void stop_sending() = 0;
  virtual void close() = 0;

  virtual bool is_local() const = 0;
  virtual std::string peer() = 0;
};

}  // namespace interlock::http
