#pragma once

#include <string>
#include <string_view>

#include "http/message.hpp"
#include "interlock/error.hpp"

namespace interlock::server {

// A request that is turned away for who sent it or how, with a status and a kind of its own in the API.
class Refusal : public Error {
 public:
  Refusal(int status, const std::string& message) : Error(Kind::refused, message), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

[[noreturn]] inline void forbid(const std::string& message) { throw Refusal(403, message); }

// {"error": {"kind", "message"}}, and the whole answer with that body.
std::string error_body(const Error& error);
http::Response error_response(const Error& error);

}  // namespace interlock::server
