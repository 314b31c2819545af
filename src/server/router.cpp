#include "server/router.hpp"

#include <charconv>
#include <ranges>

#include "base/error.hpp"
#include "server/request.hpp"

namespace interlock::server {
namespace {

int status_of(Error::Kind kind) {
  switch (kind) {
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

std::string percent_decoded(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at] == '+' ? plus : text[at];
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.begin() + 2)
        reject("bad escape in the URL");
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

void read_query(std::string_view text, Request& request) {
  for (const auto part : std::views::split(text, '&')) {
    const std::string_view pair(part.begin(), part.end());
    const std::size_t equals = pair.find('=');
    request.query.emplace(
        percent_decoded(pair.substr(0, equals), ' '),
        equals == std::string_view::npos ? "" : percent_decoded(pair.substr(equals + 1), ' '));
  }
}

}  // namespace

std::string error_body(const Error& error) {
  return to_text({{"error", {{"kind", name_of(error.kind())}, {"message", error.what()}}}});
}

void Router::add(std::string method, std::string_view path, Handler handler) {
  const std::size_t hole = path.find("{}");
  routes_.push_back(
      {std::move(method), fmt::format("/api/v1{}", path.substr(0, hole)), std::nullopt, handler});
  if (hole != std::string_view::npos) routes_.back().suffix = path.substr(hole + 2);
}

Router::Handler Router::match(const HttpRequest& received, Request& request) const {
  const std::string_view target = received.target;
  const std::string_view path = target.substr(0, target.find('?'));
  if (path.size() < target.size()) read_query(target.substr(path.size() + 1), request);
  for (const Route& route : routes_) {
    if (route.method != received.method || !path.starts_with(route.prefix)) continue;
    const std::string_view rest = path.substr(route.prefix.size());
    const std::string_view segment = route.suffix ? rest.substr(0, rest.find('/')) : "";
    if (rest.substr(segment.size()) != route.suffix.value_or("")) continue;
    request.subject = percent_decoded(segment, '+');
    return route.handler;
  }
  fail(Error::Kind::not_found, "there is no route {} {}", received.method, path);
}

Async<> Router::serve(Services& services, HttpRequest received) const {
  Request request = {.body = std::move(received.body), .connection = received.connection};
  const auto refuse = [&](const Error& error) {
    request.connection->respond(status_of(error.kind()), error_body(error));
  };
  try {
    const Handler handler = match(received, request);
    std::string body = co_await handler(services, request);
    request.connection->respond(200, std::move(body));
  } catch (const Error& error) {
    refuse(error);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse(Error(Error::Kind::input,
                 fmt::format("malformed request:{}", message.substr(message.find(']') + 1))));
  } catch (const std::exception& error) {
    refuse(Error(Error::Kind::unavailable, error.what()));
  }
}

}  // namespace interlock::server
