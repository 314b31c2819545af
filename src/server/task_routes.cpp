// A task's beginning and end, and reports on tasks and locks.

#include "server/fields.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

using engine::Detail;

// In seconds. A connection over TCP can go silent without closing, so a task attached to one has a lease too.
constexpr double kDefaultLease = 300;
constexpr double kAttachedLease = 60;

constexpr std::size_t kTasksToAPage = 1000;
constexpr std::size_t kMostTasksToAPage = 10'000;

// Every listing of a task repeats these texts, so they are cut short.
constexpr std::size_t kLongestRecorded = 4000;

std::string for_the_record(std::string text) {
  if (text.size() > kLongestRecorded) text.replace(kLongestRecorded, std::string::npos, "...");
  return text;
}

engine::Names read_arguments(const Json& fields) {
  engine::Names arguments;
  std::size_t size = 0;
  for (std::string& argument : fields.value("arguments", engine::Names())) {
    if (size > kLongestRecorded) {
      arguments.emplace_back("...");
      break;
    }
    size += arguments.emplace_back(for_the_record(std::move(argument))).size() + 1;
  }
  return arguments;
}

std::optional<engine::TaskId> read_task_id(const Json& fields, const char* name) {
  return fields.contains(name) ? std::optional(fields[name].get<engine::TaskId>()) : std::nullopt;
}

engine::Options read_options(const Json& fields, const Json& lock_settings, bool is_local) {
  only_fields(fields, {"name", "arguments", "dry_run", "urgent", "on_failure", "lock_timeout",
                       "failure_budget", "assume_ended", "override_rules", "take_over", "retry_of", "expect",
                       "each", "over", "follows", "attach", "lease", "environment"});
  engine::Options options;
  options.name = for_the_record(fields.value("name", options.name));
  options.arguments = read_arguments(fields);
  options.dry_run = fields.value("dry_run", false);
  options.urgent = fields.value("urgent", false);
  options.assume_ended = fields.value("assume_ended", false);
  options.override_rules = for_the_record(fields.value("override_rules", ""));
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
  const bool attached = fields.value("attach", false);
  if (!attached || !is_local)
    options.lease = from_seconds(fields.value("lease", attached ? kAttachedLease : kDefaultLease));

  const std::string on_failure = fields.value("on_failure", "hold");
  if (on_failure != "hold" && on_failure != "rollback") reject("`on_failure` must be hold or rollback");
  options.roll_back_on_failure = on_failure == "rollback";
  return options;
}

engine::Remedy read_remedy(const Json& fields) {
  only_fields(fields, {"devices", "assume_ended", "skip_irreversible", "override_rules", "environment"});
  engine::Remedy remedy = {.assume_ended = fields.value("assume_ended", false),
                           .skip_irreversible = fields.value("skip_irreversible", false),
                           .override_rules = for_the_record(fields.value("override_rules", ""))};
  if (fields.contains("devices")) remedy.devices = read_selector(fields["devices"]);
  return remedy;
}

// Faulty rules stop every task but one that gives a reason to override them. They are the whole network's.
void load_rules(Services& services, const Request& request, const std::string& reason) {
  const bool overridden = !reason.empty();
  if (overridden && request.principal->region)
    forbid("a token that is confined to a region cannot override the rules");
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
  if (services.on_demand && caller.access->settings.contains("server"))
    reject(
        "interlock.yaml now names a team server, so this one takes no more tasks; `interlock stop` ends it");
  engine::Options options = read_options(fields, lock_settings, request.connection->is_local());
  for (const auto& other : {options.takes_over, options.retry_of, options.follows}) {
    if (other) services.require_visible(request, *other);
  }
  load_rules(services, request, options.override_rules);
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
  const store::Page page = {request.number("before"), request.limit(kTasksToAPage, kMostTasksToAPage)};
  co_return services.engine.report_tasks(page, request.parameter("open").has_value(),
                                         std::bind_front(&Principal::sees_task, request.principal));
}

Async<std::string> show_task(Services& services, Request& request) {
  services.require_visible(request, request.task());
  co_return services.engine.report(request.task(), request.detail(Detail::summary));
}

Async<std::string> show_steps(Services& services, Request& request) {
  services.require_visible(request, request.task());
  return services.engine.report_steps(request.task(), request.number("from").value_or(1),
                                      request.parameter("containing").value_or(""));
}

Async<std::string> renew_task(Services& services, Request& request) {
  services.require_own(request, request.task());
  services.engine.renew(request.task());
  co_return "{}";
}

Async<std::string> commit_task(Services& services, Request& request) {
  services.require_own(request, request.task());
  return services.engine.commit(request.task(), request.detail(Detail::summary));
}

Async<std::string> abort_task(Services& services, Request& request) {
  services.require_own(request, request.task());
  const Json fields = request.take_json();
  const Error cause(error_kind_named(fields.value("kind", "")),
                    for_the_record(fields.value("message", "its client aborted it")));
  return services.engine.abort(request.task(), cause, request.detail(Detail::summary));
}

Async<std::string> cancel_task(Services& services, Request& request) {
  services.require_visible(request, request.task());
  return services.engine.cancel(request.task(),
                                Error(Error::Kind::failed, "cancelled by " + request.principal->name));
}

// `remedy_of_engine` is Engine::roll_back or Engine::release.
template <auto remedy_of_engine>
Async<std::string> remedy_task(Services& services, Request& request) {
  services.require_visible(request, request.task());
  const Json fields = request.take_json();
  const engine::Remedy remedy = read_remedy(fields);
  load_rules(services, request, remedy.override_rules);
  return (services.engine.*remedy_of_engine)(request.task(), remedy, services.caller(request, fields));
}

Async<std::string> show_locks(Services& services, Request& /*request*/) {
  co_return to_text(services.engine.report_locks());
}

}  // namespace

void add_task_routes(Router& router) {
  router.post("/tasks", Role::operator_, begin_task, Reach::checked, Replay::enclosed_receipt);
  router.get("/tasks", Role::viewer, list_tasks, Reach::checked);
  router.get("/tasks/{}", Role::viewer, show_task, Reach::checked);
  router.get("/tasks/{}/steps", Role::viewer, show_steps, Reach::checked);
  router.within_task("renew", renew_task);
  router.within_task("commit", commit_task);
  router.within_task("abort", abort_task);
  router.post("/tasks/{}/cancel", Role::operator_, cancel_task, Reach::checked);
  router.post("/tasks/{}/rollback", Role::operator_, remedy_task<&engine::Engine::roll_back>, Reach::checked);
  router.post("/tasks/{}/release", Role::operator_, remedy_task<&engine::Engine::release>, Reach::checked);
  router.get("/locks", Role::viewer, show_locks);
}

}  // namespace interlock::server
