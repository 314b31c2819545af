// A task's beginning and end, and reports on tasks and locks.

#include "server/services.hpp"

namespace interlock::server {
namespace {

using engine::Detail;

// For a task that is not attached to its connection.
constexpr double kDefaultLease = 300;

std::optional<engine::TaskId> read_task_id(const Json& fields, const char* name) {
  return fields.contains(name) ? std::optional(fields[name].get<engine::TaskId>()) : std::nullopt;
}

engine::Options read_options(const Json& fields, const Json& lock_settings) {
  engine::Options options;
  options.name = fields.value("name", options.name);
  options.arguments = fields.value("arguments", engine::Names());
  options.dry_run = fields.value("dry_run", false);
  options.urgent = fields.value("urgent", false);
  options.assume_ended = fields.value("assume_ended", false);
  options.override_rules = fields.value("override_rules", "");
  options.urgent = options.urgent || !options.override_rules.empty();
  options.failure_budget = read_count(fields, "failure_budget");
  options.lock_timeout = from_seconds(
      fields.value("lock_timeout", lock_settings.value("timeout", to_seconds(options.lock_timeout))));
  options.takes_over = read_task_id(fields, "take_over");
  options.retry_of = read_task_id(fields, "retry_of");
  options.each = read_count(fields, "each");
  options.follows = read_task_id(fields, "follows");
  if (fields.contains("over")) options.over = read_selector(fields["over"]);
  if (fields.contains("expect")) options.expect = Json(fields["expect"].get<Json::array_t>());
  if (!fields.value("attach", false)) options.lease = from_seconds(fields.value("lease", kDefaultLease));

  const std::string on_failure = fields.value("on_failure", "hold");
  if (on_failure != "hold" && on_failure != "rollback") reject("`on_failure` must be hold or rollback");
  options.roll_back_on_failure = on_failure == "rollback";
  return options;
}

engine::Remedy read_remedy(const Json& fields) {
  engine::Remedy remedy = {.assume_ended = fields.value("assume_ended", false),
                           .skip_irreversible = fields.value("skip_irreversible", false),
                           .override_rules = fields.value("override_rules", "")};
  if (fields.contains("devices")) remedy.devices = read_selector(fields["devices"]);
  return remedy;
}

// Faulty rules stop every task but one that overrides them.
void load_rules_unless(Services& services, bool overridden) {
  try {
    refresh_rules(services);
  } catch (const Error&) {
    if (!overridden) throw;
  }
}

Async<std::string> begin_task(Services& services, Request& request) {
  const Json fields = request.take_json();
  engine::Caller caller = services.caller(request, fields);
  const Json lock_settings = caller.access->settings.value("locks", Json::object());
  engine::Options options = read_options(fields, lock_settings);
  load_rules_unless(services, !options.override_rules.empty());
  const std::string policy = lock_settings.value("policy", "");
  services.engine.set_policy(policy.empty()     ? lock::kDefaultPolicy
                             : policy == "fifo" ? lock::Policy::fifo
                                                : lock::Policy::ldsf);

  const engine::TaskId id = co_await services.engine.begin(std::move(options), std::move(caller));
  if (fields.value("attach", false)) {
    request.connection->on_close([&engine = services.engine, id] {
      engine.abandon(id, Error(Error::Kind::failed, "its client went away"));
    });
  }
  co_return services.engine.report(id, Detail::summary);
}

Async<std::string> list_tasks(Services& services, Request& request) {
  const store::Page page = {request.number("before"), request.number("limit")};
  co_return services.engine.report_tasks(page, request.parameter("open").has_value());
}

Async<std::string> show_task(Services& services, Request& request) {
  co_return services.engine.report(request.task(), request.detail(Detail::summary));
}

Async<std::string> commit_task(Services& services, Request& request) {
  return services.engine.commit(request.task(), request.detail(Detail::summary));
}

Async<std::string> abort_task(Services& services, Request& request) {
  const Json fields = request.take_json();
  const Error cause(error_kind_named(fields.value("kind", "")),
                    fields.value("message", "its client aborted it"));
  return services.engine.abort(request.task(), cause, request.detail(Detail::summary));
}

Async<std::string> cancel_task(Services& services, Request& request) {
  return services.engine.cancel(request.task(),
                                Error(Error::Kind::failed, "cancelled by " + request.connection->user()));
}

Async<std::string> roll_back_task(Services& services, Request& request) {
  const Json fields = request.take_json();
  const engine::Remedy remedy = read_remedy(fields);
  load_rules_unless(services, !remedy.override_rules.empty());
  return services.engine.roll_back(request.task(), remedy, services.caller(request, fields));
}

Async<std::string> release_task(Services& services, Request& request) {
  const Json fields = request.take_json();
  return services.engine.release(request.task(), read_remedy(fields), services.caller(request, fields));
}

Async<std::string> show_locks(Services& services, Request& /*request*/) {
  co_return to_text(services.engine.report_locks());
}

}  // namespace

void add_task_routes(Router& router) {
  router.post("/tasks", begin_task);
  router.get("/tasks", list_tasks);
  router.get("/tasks/{}", show_task);
  router.post("/tasks/{}/commit", commit_task);
  router.post("/tasks/{}/abort", abort_task);
  router.post("/tasks/{}/cancel", cancel_task);
  router.post("/tasks/{}/rollback", roll_back_task);
  router.post("/tasks/{}/release", release_task);
  router.get("/locks", show_locks);
}

}  // namespace interlock::server
