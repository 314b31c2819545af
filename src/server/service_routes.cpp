// Packages, the data that services read and write, and services themselves.

#include "server/service_routes.hpp"
#include "server/driver_registry.hpp"
#include "server/fields.hpp"
#include "server/log.hpp"
#include "service/host/host.hpp"
#include "service/owners.hpp"
#include "service/queries.hpp"
#include "service/requests.hpp"

namespace interlock::server {

class ServiceHost : public service::Host {
  using Host::Host;
};

namespace {

service::Course course_for(Services& services, const Request& request, const Json& fields) {
  refresh_rules(services);
  service::Course course = {services.caller(request, fields)};
  course.options.dry_run = fields.value("dry_run", false);
  if (fields.contains("within")) {
    course.options.dry_run |= Json::parse(services.engine.report(fields["within"], engine::Detail::summary))
                                  .value("dry_run", false);
  }
  if (fields.contains("lock_timeout")) course.options.lock_timeout = from_seconds(fields["lock_timeout"]);
  return course;
}

Async<std::string> load_packages(Services& services, Request& request) {
  Json fields = request.take_json();
  only_fields(fields, {"load", "unload", "dry_run", "lock_timeout", "environment"});
  service::Course course = course_for(services, request, fields);
  return services.service_host->load_packages(std::move(course), std::move(fields["load"]),
                                              fields.value("unload", engine::Names()));
}

Async<std::string> change_services(Services& services, Request& request) {
  const Json fields = request.take_json();
  only_fields(fields,
              {"path",         "value",   "data", "source", "deep",    "reconcile",    "discard",
               "component",    "state",   "id",   "device", "name",    "body",         "namespace",
               "subscription", "dry_run", "wait", "within", "at_once", "lock_timeout", "environment"});
  service::Request work = service::read_request(request.subject, fields);
  service::Course course = course_for(services, request, fields);
  course.options.arguments = {fields.value("source", fields.value("path", ""))};
  if (fields.contains("within") && service::is_edit(request.subject) && !fields.value("at_once", false)) {
    const engine::TaskId task = fields["within"];
    services.require_own(request, task);
    std::string name = fmt::format("{} {}", request.subject, fields.value("path", "/"));
    co_return co_await services.service_host->submit_within(task, std::move(course), std::move(name),
                                                            std::move(work));
  }
  co_return co_await services.service_host->submit(std::move(course), request.subject, std::move(work),
                                                   fields.value("wait", true));
}

service::InstancePage instance_page(const Request& request) {
  const std::size_t offset = request.number("offset").value_or(0);
  const std::size_t limit = request.number("limit").value_or(INT64_MAX);
  return {request.parameter("match").value_or(""), request.parameter("status").value_or(""), offset, limit};
}

Async<std::string> ask_services(Services& services, Request& request) {
  return services.service_host->ask([&request](const service::State& state) {
    const std::string& question = request.subject;
    const std::string path = request.parameter("path").value_or("/");
    if (question == "data") return service::show_data(state, path, request.parameter("state") == "true");
    if (question == "blame") return service::blame(state, path);
    if (question == "plan") return service::show_plan(state, path);
    if (question == "why") return service::explain_plan(state, path);
    if (question == "modifications")
      return service::show_modifications(state, path, request.parameter("reverse") == "true");
    if (question == "instances") return service::list_instances(state, instance_page(request));
    if (question == "queue") return service::list_queue(state);
    if (question == "packages") return service::list_packages(*state.catalog);
    if (question != "xpath") fail(Error::Kind::not_found, "services have no {}", question);
    return service::try_xpath(state, request.parameter("expression").value_or(""), path,
                              parse_json(request.parameter("variables").value_or("{}"), "variables"));
  });
}

}  // namespace

void start_services(Services& services) {
  const auto own_caller = [&services] {
    refresh_rules(services);
    return services.own_caller("services");
  };
  const auto log = [](std::string_view line) { log_info(std::string(line)); };
  services.service_host = std::make_shared<ServiceHost>(
      service::Host::Server{services.loop, services.engine, own_caller, is_simulated, log});
}

bool is_listening(const Services& services) { return services.service_host->listening(); }

std::shared_ptr<const yang::Schema> package_schema(Services& services, const network::Attributes& device) {
  return services.service_host->schema_of(device);
}

void add_service_routes(Router& router) {
  router.post("/packages", Role::admin, load_packages);
  router.post("/services/{}", Role::operator_, change_services);
  router.get("/services/{}", Role::viewer, ask_services);
}

}  // namespace interlock::server
