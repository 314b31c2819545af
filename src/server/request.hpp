#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/requests.hpp"
#include "network/link.hpp"
#include "server/http.hpp"

namespace interlock::server {

// A request that has been matched to a route. What does not fit in it is an `input` error.
struct Request {
  std::string subject;  // The part of the path that stood for the route's {}.
  std::multimap<std::string, std::string> query;
  std::string body;
  std::shared_ptr<Connection> connection;

  engine::TaskId task() const;

  // The body as a JSON object; an empty body is an empty one. Frees the text.
  Json take_json();

  std::optional<std::string> parameter(const std::string& name) const;
  std::vector<std::string> parameters(const std::string& name) const;
  std::optional<std::int64_t> number(const std::string& name) const;

  // From ?detail=summary|outcomes|steps.
  engine::Detail detail(engine::Detail fallback) const;
};

// Readers of the objects that several routes take. docs/api.md gives their fields.
engine::Selector read_selector(const Json& fields);
engine::Invocation read_invocation(const Json& fields);
network::Link read_link(const Json& fields);
std::size_t read_count(const Json& fields, const char* name);

}  // namespace interlock::server
