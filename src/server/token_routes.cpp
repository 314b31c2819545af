// Tokens, and signing in to the dashboard.

#include "server/api.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

using Purpose = Accounts::Purpose;

constexpr std::chrono::minutes kCodeTime{5};
constexpr std::chrono::hours kSessionTime{12};

// A faulty function, template or rule must not stand in the way of revoking a token.
engine::Caller plain_caller(const Request& request) {
  return {request.principal->name, std::make_shared<device::Access>(),
          std::make_shared<device::Library>(device::Library::Files())};
}

Async<std::string> create_token(Services& services, Request& request) {
  const Json fields = request.take_json();
  const std::string name = fields.at("name");
  Json grant = {{"role", fields.at("role")}};
  for (const auto& field : fields.items()) {
    if (field.key() == "region") {
      // A glob where a pattern belongs is refused, as in a task.
      grant["region"] =
          region::read_pattern(field.value().get<std::string>(), services.engine.inventory().names())
              .pattern();
    } else if (field.key() == "expires_in") {
      grant["expires"] = format_time(services.loop.now() + from_seconds(field.value()));
    } else if (field.key() != "name" && field.key() != "role") {
      // Ignoring a misspelt limit would make a token without one.
      reject("a token has a name, a role, a region and expires_in, but no {}", quote(field.key()));
    }
  }
  const std::string token = co_await services.api.accounts.create(plain_caller(request), name, grant);
  grant["name"] = name;
  grant["token"] = token;
  co_return to_text(grant);
}

Async<std::string> list_tokens(Services& services, Request& /*request*/) {
  co_return to_text({{"tokens", services.api.accounts.list()}});
}

Async<std::string> revoke_token(Services& services, Request& request) {
  co_await services.api.accounts.revoke(plain_caller(request), request.subject);
  co_return to_text({{"revoked", request.subject}});
}

Async<std::string> show_principal(Services& /*services*/, Request& request) {
  const Principal& who = *request.principal;
  Json answer = {{"name", who.name}, {"role", name_of(who.role)}};
  if (who.region) answer["region"] = who.region->pattern();
  if (who.expires) answer["expires"] = format_time(*who.expires);
  co_return to_text(answer);
}

// A browser is started with its address in an argument list, so that holds a code that works once.
Async<std::string> invite_browser(Services& services, Request& request) {
  Json answer = {{"code", services.api.accounts.lend(request.principal, Purpose::code, kCodeTime)}};
  if (request.connection->is_local()) answer["url"] = services.listen_on_loopback();
  co_return to_text(answer);
}

Async<std::string> sign_in(Services& services, Request& request) {
  Accounts& accounts = services.api.accounts;
  const Accounts::Who who =
      accounts.take_back(request.take_json().at("code").get<std::string>(), Purpose::code);
  if (!who) throw Refusal(401, "the code has been used or has run out; `interlock ui` makes another");
  co_return to_text({{"token", accounts.lend(who, Purpose::session, kSessionTime)}});
}

Async<std::string> sign_out(Services& services, Request& request) {
  services.api.accounts.take_back(request.token, Purpose::session);
  co_return "{}";
}

}  // namespace

void add_token_routes(Router& router) {
  router.post("/tokens", Role::admin, create_token, Reach::network, Replay::blank_receipt);
  router.get("/tokens", Role::admin, list_tokens);
  router.post("/tokens/{}/revoke", Role::admin, revoke_token);
  router.get("/whoami", Role::viewer, show_principal, Reach::checked);
  router.post("/sign-in-codes", Role::viewer, invite_browser, Reach::checked, Replay::none);
  router.post("/sign-in", Role::anyone, sign_in, Reach::checked, Replay::none);
  router.post("/sign-out", Role::viewer, sign_out, Reach::checked, Replay::none);
}

}  // namespace interlock::server
