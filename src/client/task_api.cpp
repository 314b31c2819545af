// The public C++ API, include/interlock/interlock.hpp.

#include <cstdlib>

#include "base/time.hpp"
#include "client/client.hpp"
#include "interlock/interlock.hpp"

namespace interlock {
namespace {

Value link_fields(const Link& link) {
  return {{"a_end", link.a_end},
          {"a_port", link.a_port},
          {"z_end", link.z_end},
          {"z_port", link.z_port},
          {"index", link.index}};
}

Value task_fields(const TaskOptions& options) {
  Value fields = {{"name", options.name},
                  {"dry_run", options.dry_run},
                  {"urgent", options.urgent},
                  {"on_failure", options.roll_back_on_failure ? "rollback" : "hold"},
                  {"failure_budget", options.failure_budget}};
  if (options.lock_timeout) fields["lock_timeout"] = to_seconds(*options.lock_timeout);
  if (options.take_over) fields["take_over"] = *options.take_over;
  if (options.retry_of) fields["retry_of"] = *options.retry_of;
  return fields;
}

}  // namespace

struct Task::State {
  client::Client client;
  std::int64_t id = 0;
  bool must_end = false;  // It is this object's own, and has not ended.
};

Task::Task(const std::filesystem::path& workspace, const TaskOptions& options) {
  const char* const joined = std::getenv("INTERLOCK_TASK");
  const char* const joined_in = std::getenv("INTERLOCK_WORKSPACE");
  const bool joins = joined != nullptr;
  const auto found = joins ? client::Address::find(joined_in != nullptr ? joined_in : workspace)
                           : client::Address::find(workspace, {options.server, options.token, options.ca});
  state_ = std::make_unique<State>(State{client::Client::connect(found, options.program)});
  state_->id = joins ? std::stoll(joined) : state_->client.begin_task(task_fields(options));
  state_->must_end = !joins;
}

Task::~Task() {
  try {
    if (state_->must_end) call("abort", {{"message", "it was destroyed without a commit"}});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): losing the connection aborts it too.
  }
}

std::int64_t Task::id() const { return state_->id; }

Value Task::call(const std::string& operation, const Value& fields) {
  Value answer = state_->client.post(client::task_path(id(), "/" + operation), fields);
  client::throw_if_error(answer);
  return answer;
}

Network Task::open(Value selector, const NetworkOptions& options) {
  selector.update({{"where", options.where},
                   {"groups", options.groups},
                   {"snapshot", options.snapshot},
                   {"create", options.create}});
  return {*this, call("regions", selector).at("region")};
}

Network Task::network(const std::string& pattern, const NetworkOptions& options) {
  return open({{"pattern", pattern}}, options);
}

Network Task::network_of(const std::vector<std::string>& names, const NetworkOptions& options) {
  return open({{"names", names}}, options);
}

void Task::declare(const std::vector<Network>& write, const std::vector<Network>& read) {
  Value fields = Value::object();
  for (const Network& network : write) fields["write"].push_back(network.number_);
  for (const Network& network : read) fields["read"].push_back(network.number_);
  call("lock", fields);
}

Value Task::commit() {
  Value report = std::exchange(state_->must_end, false) ? call("commit", Value::object())
                                                        : state_->client.get(client::task_path(id()));
  if (const auto failure = client::failure_of(report)) throw Error(*failure);
  return report;
}

Value Network::call(const std::string& operation, Value fields) {
  fields["region"] = number_;
  return task_->call(operation, fields);
}

std::vector<std::string> Network::devices() {
  std::vector<std::string> names;
  for (const auto& entry : get("")) names.push_back(entry.first);
  return names;
}

std::map<std::string, Value> Network::get(const std::string& attribute) {
  return call("get", {{"attribute", attribute}}).at("values");
}

void Network::set(const std::string& attribute, const Value& value) {
  call("set", {{"attribute", attribute}, {"value", value}, {"links", attribute.starts_with("LINK_")}});
}

void Network::set_each(const std::string& attribute, const std::map<std::string, Value>& values) {
  call("set", {{"attribute", attribute}, {"values", values}});
}

std::map<Link, Value> Network::get_links(const std::string& attribute) {
  std::map<Link, Value> values;
  const Value answer = call("get", {{"attribute", attribute}, {"links", true}});
  for (const Value& link : answer.at("values")) {
    values[{link["a_end"], link["a_port"], link["z_end"], link["z_port"], link.value("index", 0)}] =
        link["value"];
  }
  return values;
}

void Network::set_links(const std::string& attribute, const Value& value) {
  call("set", {{"attribute", attribute}, {"value", value}, {"links", true}});
}

void Network::set_each_link(const std::string& attribute, const std::map<Link, Value>& values) {
  Value links = Value::array();
  for (const auto& [link, value] : values) links.emplace_back(link_fields(link))["value"] = value;
  call("set", {{"attribute", attribute}, {"values", links}, {"links", true}});
}

std::map<std::string, std::string> Network::apply(const std::string& function, const ApplyOptions& options) {
  Value fields = {{"function", function}, {"arguments", options.arguments}};
  if (options.timeout) fields["timeout"] = to_seconds(*options.timeout);
  if (options.atomic) fields["atomic"] = *options.atomic;
  return call("apply", fields).at("results");
}

void Network::add_device(const std::string& name, const Value& attributes) {
  call("add", {{"devices", Value::object({{name, attributes}})}});
}

void Network::remove_device(const std::string& name) { call("remove", {{"devices", Value::array({name})}}); }

void Network::rename_device(const std::string& name, const std::string& new_name) {
  call("rename", {{"name", name}, {"to", new_name}});
}

void Network::add_link(const Link& link, const Value& attributes) {
  call("add", {{"link", link_fields(link)}, {"attributes", attributes}});
}

void Network::remove_link(const Link& link) { call("remove", {{"link", link_fields(link)}}); }

}  // namespace interlock
