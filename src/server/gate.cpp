#include "server/gate.hpp"

#include "base/plain_text.hpp"
#include "server/refusal.hpp"

namespace interlock::server {
namespace {

// By role.
constexpr std::array<std::size_t, 4> kBodyLimits = {4 << 10, 1 << 20, 64 << 20, 1 << 30};

// No cookie is used, so another site has nothing to ride on. This also keeps it from the open routes.
void check_origin(const http::Request& request) {
  const std::string_view origin = request.origin;
  if (!origin.empty() && !origin.ends_with("://" + request.host))
    forbid("requests from the pages of other sites are refused");
}

}  // namespace

std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  if (lower_case(authorization.substr(0, kScheme.size())) != kScheme) return {};
  return authorization.substr(
      std::min(authorization.find_first_not_of(' ', kScheme.size()), authorization.size()));
}

// Only the workspace's owner, and root, can reach the Unix socket.
Accounts::Who Gate::sender(const http::Request& request) {
  if (!request.authorization.empty()) return accounts_.identify(bearer_token(request.authorization));
  if (!request.connection->is_local()) return nullptr;
  const std::string& account = request.connection->peer();
  Accounts::Who& who = local_[account];
  if (!who) who = std::make_shared<Principal>(account, Role::admin);
  return who;
}

std::size_t Gate::body_limit(const http::Request& request) {
  const Accounts::Who who = sender(request);
  if (who) request.connection->trust();
  return kBodyLimits.at(static_cast<std::size_t>(who ? who->role : Role::anyone));
}

void Gate::admit(const http::Request& request, const Route* route, Accounts::Who& who) {
  check_origin(request);
  const Role needed = route != nullptr ? route->role : Role::viewer;
  if (needed == Role::anyone) return;
  who = sender(request);
  if (!who) {
    throw Refusal(401,
                  request.authorization.empty()
                      ? "the server needs a token: set INTERLOCK_TOKEN, or send `Authorization: Bearer TOKEN`"
                      : "the token is unknown, revoked or expired");
  }
  request.connection->trust();
  if (!request.connection->is_local()) spend(*who);
  if (who->role < needed)
    forbid(fmt::format("this needs the role {}, and the token {} has {}", name_of(needed), who->name,
                       name_of(who->role)));
  if (who->region && route != nullptr && route->reach == Reach::network)
    forbid(fmt::format("this concerns the whole network, and the token {} is confined to {}", who->name,
                       who->region->label()));
}

void Gate::spend(const Principal& who) {
  const Time now = loop_.now();
  const double most = std::max(1.0, 2 * rate_limit_);
  auto& [requests, counted] = allowances_.try_emplace(who.name, Allowance{most, now}).first->second;
  requests = std::min(most, requests + rate_limit_ * std::max(0.0, to_seconds(now - counted)));
  counted = now;
  if (requests < 1) throw Refusal(429, fmt::format("a token may make {} requests a second", rate_limit_));
  requests -= 1;
}

}  // namespace interlock::server
