#include "client/own_task.hpp"

#include "base/error.hpp"

namespace interlock::client {

OwnTask::OwnTask(Client& client, Json fields) : client_(client), id_(client.begin_task(std::move(fields))) {}

Json OwnTask::call(std::string_view operation, const Json& fields) {
  Json answer = client_.post(task_path(id_, fmt::format("/{}", operation)), fields);
  throw_if_error(answer);
  return answer;
}

Json OwnTask::open(const Json& selector) { return call("regions", selector).at("region"); }

Json OwnTask::lock(const Json& selector) {
  Json region = open(selector);
  call("lock", {{"write", Json::array({region})}});
  return region;
}

Json OwnTask::get(const Json& region, Json fields) {
  fields["region"] = region;
  return std::move(call("get", fields).at("values"));
}

Json OwnTask::set_each(std::string_view attribute, const Json& values) {
  Json names = Json::array();
  for (const auto& item : values.items()) names.push_back(item.key());
  Json region = open({{"names", names}});
  call("set", {{"region", region}, {"attribute", attribute}, {"values", values}});
  return region;
}

Json OwnTask::run(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return call("abort?detail=outcomes", {{"kind", name_of(error.kind())}, {"message", error.what()}});
  }
  return call("commit?detail=outcomes", Json::object());
}

void OwnTask::commit() {
  if (const auto failure = failure_of(call("commit", Json::object()))) throw Error(*failure);
}

}  // namespace interlock::client
