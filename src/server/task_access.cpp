// Whose task a request may see and work in, and on whose behalf.

#include "server/api.hpp"
#include "server/services.hpp"

namespace interlock::server {

void Services::require_visible(const Request& request, engine::TaskId id) const {
  const Principal& who = *request.principal;
  if (who.region && !who.sees_task(engine.report(id, engine::Detail::summary)))
    forbid(fmt::format("task {} is not confined to the region of the token {}", id, who.name));
}

void Services::require_own(const Request& request, engine::TaskId id) const {
  const engine::Caller* const owner = engine.caller_of(id);
  if (request.principal->role == Role::admin || (owner != nullptr && owner->permit == request.principal))
    return;
  require_visible(request, id);
  // Of a task that runs no more, a request can only learn how it ended.
  const Json task = Json::parse(engine.report(id, engine::Detail::summary));
  if (task.at("state") == "waiting" || task["state"] == "running")
    forbid(fmt::format("task {} was begun by {}; it can be cancelled, but not joined", id,
                       task.value("user", "")));
}

Async<engine::Transaction> Services::enter(const Request& request) const {
  require_own(request, request.task());
  return engine.enter(request.task());
}

std::shared_ptr<const std::string> Services::delegate(const Request& request) const {
  constexpr auto kPurpose = Accounts::Purpose::delegate;
  Accounts& accounts = api.accounts;
  return {new std::string(accounts.lend(request.principal, kPurpose, std::chrono::years(1))),
          [&accounts](const std::string* token) {
            accounts.take_back(*std::unique_ptr<const std::string>(token), kPurpose);
          }};
}

}  // namespace interlock::server
