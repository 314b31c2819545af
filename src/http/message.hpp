#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace interlock::http {

struct Response {
  int status = 200;
  std::string body;
  std::string_view type = "application/json";  // A literal.
  std::string headers;                         // Whole lines, each with its CR LF.
};

// A client's connection, as the server sees it. It carries one request at a time. Each call is harmless once
// the client has gone.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual void respond(Response response) = 0;

  // Answers with a body that goes on until either side closes. A client that falls far behind is dropped.
  virtual void begin_stream(Response start) = 0;
  virtual void send(std::string_view text) = 0;

  virtual void close() = 0;

  // Sets what to call when the client goes, even in the middle of a request; at once if it has gone already.
  virtual void on_close(std::function<void()> notify) = 0;

  // Lets it stay open while idle, and spares it when there are too many strangers.
  virtual void trust() = 0;

  // Whether it came through the Unix socket. Its peer is then an account's name, and otherwise an address.
  virtual bool is_local() const = 0;
  virtual const std::string& peer() const = 0;
};

struct Request {
  // Why it was not read to its end.
  struct Fault {
    int status;
    std::string message;
  };

  std::string method;
  std::string target;
  std::string host;
  std::string origin;
  std::string authorization;
  std::string idempotency_key;
  std::string body;
  std::optional<Fault> fault;
  std::shared_ptr<Connection> connection;
};

struct Handler {
  // The most bytes of body to take, given the rest of the request.
  std::function<std::size_t(const Request&)> body_limit;

  // Must answer, now or later.
  std::function<void(Request)> serve;
};

}  // namespace interlock::http
