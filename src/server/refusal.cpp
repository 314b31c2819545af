#include "server/refusal.hpp"

#include "base/error.hpp"
#include "base/json.hpp"

namespace interlock::server {
namespace {

int status_of(const Error& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) return refusal->status();
  switch (error.kind()) {
    case Error::Kind::input:
      return 400;
    case Error::Kind::not_found:
      return 404;
    case Error::Kind::unavailable:
      return 503;
    default:
      return 409;
  }
}

std::string_view kind_of(const Error& error) {
  switch (status_of(error)) {
    case 401:
      return "unauthorized";
    case 403:
      return "forbidden";
    case 409:
    case 404:
    case 503:
      return name_of(error.kind());
    case 429:
      return "rate-limited";
    default:
      return name_of(Error::Kind::input);
  }
}

}  // namespace

std::string error_body(const Error& error) {
  return to_text({{"error", {{"kind", kind_of(error)}, {"message", error.what()}}}});
}

http::Response error_response(const Error& error) {
  http::Response response = {status_of(error), error_body(error)};
  if (response.status == 401) response.headers = "WWW-Authenticate: Bearer\r\n";
  if (response.status == 429) response.headers = "Retry-After: 1\r\n";
  return response;
}

}  // namespace interlock::server
