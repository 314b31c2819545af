#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/requests.hpp"
#include "http/message.hpp"
#include "network/link.hpp"
#include "server/principal.hpp"

namespace interlock::server {

// A request that has been matched to a route. What does not fit in it is an `input` error.
struct Request {
  std::string subject;  // The part of the path that stood for the route's {}.
  std::multimap<std::string, std::string> query;
  std::string body;
  std::string token;                           // Empty if it came with none.
  std::shared_ptr<const Principal> principal;  // Null on a route that is open to anyone.
  std::shared_ptr<http::Connection> connection;
  http::Response response;  // But for its body.

  engine::TaskId task() const;

  // The body as a JSON object; an empty body is an empty one. Frees the text.
  Json take_json();

  std::optional<std::string> parameter(const std::string& name) const;
  std::vector<std::string> parameters(const std::string& name) const;
  std::optional<std::int64_t> number(const std::string& name) const;

  // From ?limit=, which must be from 1 to `most`.
  std::size_t limit(std::size_t fallback, std::size_t most) const;

  // From ?detail=summary|outcomes|steps.
  engine::Detail detail(engine::Detail fallback) const;
};

// Readers of the objects that several routes take. share/openapi.yaml gives their fields.
engine::Selector read_selector(const Json& fields);
engine::Invocation read_invocation(const Json& fields);
network::Link read_link(const Json& fields);
std::size_t read_count(const Json& fields, const char* name);

}  // namespace interlock::server
