#include "cluster/job_format.hpp"

#include <tuple>

namespace interlock::cluster {
namespace {

using network::Attributes;

// The structured bindings name every member, so adding one to these types fails to compile until it is sent.
template <typename T, typename Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

auto members_of(Is<network::Record> auto& record) {
  auto& [attributes, notes] = record;
  return std::tie(attributes, notes);
}

auto members_of(Is<device::Function::Reconnect> auto& reconnect) {
  auto& [deadline, probe] = reconnect;
  return std::tie(deadline, probe);
}

auto members_of(Is<device::Function> auto& function) {
  auto& [name, kind, undo, sets, timeout, reconnect, run] = function;
  return std::tie(name, kind, undo, sets, timeout, reconnect, run);
}

auto members_of(Is<device::Call> auto& call) {
  auto& [device, record, links, operation, saved, proposal, assumed, dry_run, restored] = call;
  return std::tie(device, record, links, operation, saved, proposal, assumed, dry_run, restored);
}

auto members_of(Is<device::Job> auto& job) {
  auto& [action, function, arguments, atomic, library, access, calls] = job;
  return std::tie(action, function, arguments, atomic, calls);
}

auto members_of(Is<device::Reply> auto& reply) {
  auto& [outcome, message, output, commands, refused, untouched, saved, proposal, predicted, peers, learnt] =
      reply;
  return std::tie(outcome, message, output, commands, refused, untouched, saved, proposal, predicted, peers,
                  learnt);
}

template <typename T>
concept Listed = Is<T, std::vector<typename T::value_type>>;

template <typename T>
Json packed(const T& value) {
  if constexpr (requires { members_of(value); }) {
    return std::apply([](const auto&... member) { return Json::array({packed(member)...}); },
                      members_of(value));
  } else if constexpr (Listed<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(packed(item));
    return list;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? packed(*value) : Json();
  } else if constexpr (Is<T, Attributes>) {
    return value.text();
  } else if constexpr (Is<T, Duration>) {
    return value.count();
  } else {
    return value;
  }
}

template <typename T>
void unpack(const Json& json, T& value) {
  if constexpr (requires { members_of(value); }) {
    std::size_t index = 0;
    std::apply([&](auto&... member) { (unpack(json.at(index++), member), ...); }, members_of(value));
  } else if constexpr (Listed<T>) {
    for (const Json& item : json) unpack(item, value.emplace_back());
  } else if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) unpack(json, value.emplace());
  } else if constexpr (Is<T, Attributes>) {
    value = Attributes::from_text(json);
  } else if constexpr (Is<T, Duration>) {
    value = Duration(json.get<std::int64_t>());
  } else {
    value = json.get<T>();
  }
}

std::string cbor_of(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

}  // namespace

std::string encode_job(const device::Job& job) {
  return cbor_of(Json::array({packed(job), job.library->digest(), job.access->settings}));
}

SentJob decode_job(std::string_view bytes) {
  const Json json = Json::from_cbor(bytes);
  SentJob sent = {.library = json.at(1), .settings = json.at(2)};
  unpack(json.at(0), sent.job);
  return sent;
}

std::string encode_replies(const std::vector<device::Reply>& replies) { return cbor_of(packed(replies)); }

std::vector<device::Reply> decode_replies(std::string_view bytes) {
  std::vector<device::Reply> replies;
  unpack(Json::from_cbor(bytes), replies);
  return replies;
}

}  // namespace interlock::cluster
