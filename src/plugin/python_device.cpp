#include "plugin/python_device.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"

namespace interlock::plugin {

std::shared_ptr<Worker> Workers::take_overdue(const std::string& device) {
  const std::scoped_lock lock(mutex);
  auto entry = overdue.extract(device);
  return entry ? std::move(entry.mapped()) : nullptr;
}

void Workers::keep_overdue(const std::string& device, std::shared_ptr<Worker> worker) {
  const std::scoped_lock lock(mutex);
  overdue[device] = std::move(worker);
}

PythonDevice::PythonDevice(remote::Request& request, Workers& workers)
    : request_(request), workers_(workers), oracle_(std::bind_front(&PythonDevice::answer, this)) {
  const remote::Endpoint& endpoint = request.endpoint;
  const device::Access& access = *request.job.access;
  const std::string path = fmt::format("drivers/{}.py", endpoint.driver());
  const auto source = request.job.library->files().find(path);
  const bool own = source != request.job.library->files().end();
  if (!own && endpoint.driver() != "netmiko") {
    reject("there is no driver {}: use linux, netconf, netmiko or sim, or write {}", endpoint.driver(), path);
  }
  const std::string text = own ? source->second : "";
  const std::string identity = to_text({request.call.device, text, remote::Ssh(endpoint).identity(),
                                        endpoint.setting("platform"), endpoint.setting("netmiko_type"),
                                        endpoint.setting("enable"), endpoint.password("enable_password")});
  worker_ = workers.idle.take(identity, remote::max_connections(access), request.deadline, [&] {
    std::unique_ptr<Worker> worker = workers.nursery.start(access, request.deadline);
    const Json order = {
        {"device", request.call.device}, {"path", own ? path : ""}, {"environment", access.environment}};
    worker->functions = worker->call("open", {order, text}, oracle_, request.deadline).fields.at("functions");
    return worker;
  });
}

PythonDevice::~PythonDevice() {
  if (request_.sent && worker_->overdue()) workers_.keep_overdue(request_.call.device, std::move(worker_));
}

std::string PythonDevice::call(const std::string& method, Worker::Message order) {
  return worker_->call(method, std::move(order), oracle_, request_.deadline).text;
}

Json PythonDevice::answer(const std::string& question, const std::string& subject) {
  if (question == "explain") {
    return fmt::format("cannot reach {} over ssh: {}", request_.endpoint.host(),
                       remote::Ssh::explain(subject));
  }
  if (question == "login") {
    // Without -e, a line that starts with a tilde would be a command to ssh.
    const Launch& launch =
        logins_.emplace_back(remote::Ssh(request_.endpoint).login({"-tt", "-e", "none"}, "")).launch;
    return {{"arguments", launch.arguments}, {"environment", *launch.environment}, {"folder", launch.folder}};
  }
  if (question == "attribute")
    return request_.secrets.resolve_all(request_.call.record.attributes.get(subject), subject);
  if (subject == "host") return request_.endpoint.host();
  const Json value = request_.endpoint.setting(subject);
  return subject.ends_with("password") && !value.is_null() ? Json(request_.endpoint.password(subject))
                                                           : value;
}

std::string PythonDevice::send(const std::vector<std::string>& commands) {
  try {
    call("configure", {Json::object(), fmt::to_string(fmt::join(commands, "\n"))});
    return "";
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::refused) throw;
    return *error.what() == '\0' ? "the driver refused it" : error.what();
  }
}

bool PythonDevice::has_method(const std::string& function) const {
  return std::ranges::count(worker_->functions, function) > 0;
}

std::string PythonDevice::call_method(const std::string& function) {
  return call("f_" + function,
              {{{"arguments", request_.secrets.resolve_all(request_.job.arguments, "an argument")}}});
}

const config::Dialect& PythonDevice::dialect() const {
  if (worker_->dialect != "frr" && worker_->dialect != "ios")
    reject("a driver's dialect is \"ios\" or \"frr\"");
  return worker_->dialect == "frr" ? config::frr_dialect() : config::ios_dialect();
}

bool PythonDevice::alive() {
  try {
    return worker_->usable(remote::deadline_in(std::chrono::seconds(5)));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace interlock::plugin
