#include "server/api.hpp"

#include "http/url.hpp"
#include "server/log.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

Router all_routes() {
  Router router;
  add_work_routes(router);
  add_task_routes(router);
  add_inventory_routes(router);
  add_fleet_routes(router);
  add_plan_routes(router);
  add_p4_routes(router);
  add_import_routes(router);
  add_config_routes(router);
  add_service_routes(router);
  add_rule_routes(router);
  add_sim_routes(router);
  add_token_routes(router);
  add_team_routes(router);
  add_status_routes(router);
  add_page_routes(router);  // Last, since it takes all that is left.
  return router;
}

// Call within a handler of exceptions.
http::Response response_to_exception() {
  try {
    throw;
  } catch (const Error& error) {
    return error_response(error);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    return error_response(Error(Error::Kind::input,
                                fmt::format("malformed request:{}", message.substr(message.find(']') + 1))));
  } catch (const std::exception& error) {
    return error_response(Error(Error::Kind::unavailable, error.what()));
  }
}

void log_task(const engine::Engine& engine, engine::TaskId id, std::string_view state) {
  if (state == "waiting" || state == "running" || state == "held") return;
  log_info("task ended", {{"task", id}, {"state", state}, {"user", engine.caller_of(id)->user}});
}

}  // namespace

Api::Api(Loop& loop, engine::Engine& engine, store::SqlStore& store, double rate_limit)
    : router(all_routes()),
      accounts(loop, engine),
      events(loop, engine, accounts),
      metrics(loop, engine),
      loop_(loop),
      gate_(loop, accounts, rate_limit),
      replays_(loop, engine, store) {
  engine.add_listener(std::bind_front(log_task, std::cref(engine)));
}

Async<> Api::serve(Services& services, http::Request received) {
  const auto began = std::chrono::steady_clock::now();
  const std::string_view target = received.target;
  const std::string_view path = target.substr(0, target.find('?'));
  const auto [route, segment] = router.match(received.method, path);
  Request request = {.token = std::string(bearer_token(received.authorization)),
                     .connection = received.connection};
  std::optional<std::string> remembered_as;
  try {
    // Whom a body is too large for depends on the token, so that is asked for first.
    if (!received.fault || received.fault->status == 413) gate_.admit(received, route, request.principal);
    if (received.fault) throw Refusal(received.fault->status, received.fault->message);
    if (route == nullptr) fail(Error::Kind::not_found, "there is no route {} {}", received.method, path);
    request.subject = http::unescaped(segment);
    if (request.principal && received.method == "POST" && !received.idempotency_key.empty()) {
      const bool of_task = route->path.starts_with("/api/v1/tasks/{}");
      remembered_as = replays_.begin(*request.principal, received, route->replay,
                                     of_task ? std::optional(request.task()) : std::nullopt);
      if (!remembered_as) co_return;
      co_await replays_.prepare(*remembered_as);
    }
    request.query = http::read_query(target.substr(std::min(path.size() + 1, target.size())));
    request.body = std::move(received.body);
    std::string body = co_await route->handler(services, request);
    request.response.body = std::move(body);
  } catch (const Refusal& refusal) {
    log_refusal(received, request, refusal);
    request.response = error_response(refusal);
  } catch (...) {
    request.response = response_to_exception();
  }
  metrics.count_request(route, request.response.status,
                        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  if (remembered_as) co_await replays_.finish(*remembered_as, request.response);
  request.connection->respond(std::move(request.response));
}

// A flood of bad requests must not fill the disk. The metrics count them all.
void Api::log_refusal(const http::Request& received, const Request& request, const Error& error) {
  constexpr std::size_t kMostASecond = 20;
  if (loop_.now() - refusal_logged_ >= std::chrono::seconds(1)) {
    refusal_logged_ = loop_.now();
    refusals_ = 0;
  }
  if (++refusals_ > kMostASecond) return;
  log_warning("request refused",
              {{"method", received.method.substr(0, 20)},
               {"path", received.target.substr(0, std::min(received.target.find('?'), 200UL))},
               {"peer", request.connection->peer()},
               {"user", request.principal ? Json(request.principal->name) : Json()},
               {"reason", error.what()}});
}

}  // namespace interlock::server
