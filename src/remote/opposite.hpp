#pragma once

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "remote/backend.hpp"

// How a function that the user wrote is undone: by the one that `undo` names or, for a push that names none,
// by itself on the attributes as they were. Either is rendered while proposing, so that a step that could not
// be undone never starts.

namespace interlock::remote {

// Whether the store says that the device is already as a drain or an undrain would leave it.
inline bool stands_already(const Request& request) {
  const bool drained = request.call.record.attributes.get("drained") == true;
  return request.job.function.kind == (drained ? rollback::Kind::drain : rollback::Kind::undrain);
}

inline bool is_own_opposite(const device::Function& function) { return function.undo == function.name; }

// The other function that undoes the request's, or null.
inline const device::Function* opposite_of(const Request& request) {
  const device::Function& function = request.job.function;
  if (function.undo.empty() || is_own_opposite(function) || stands_already(request)) return nullptr;
  return &request.job.library->function(function.undo);
}

// The secrets that `text` has. Only these are saved beside it, so that no other reaches the disk.
inline Json secrets_within(const Secrets& secrets, std::string_view text) {
  Json found = Json::array();
  for (const std::string& secret : secrets.hidden()) {
    if (text.find(secret) != std::string_view::npos) found.push_back(secret);
  }
  return found;
}

// Calls `work` with the request as it is with the restored attributes.
template <typename Work>
void with_restored(Request& request, Work work) {
  device::Call call = request.call;
  call.record.attributes = call.restored;
  Request restored = {request.job, call, request.secrets, request.endpoint, request.deadline};
  try {
    work(restored);
  } catch (...) {
    request.sent = restored.sent;
    throw;
  }
}

// What `render` makes of the request with the restored attributes. Throws an `input` error if it fails.
template <typename Render>
auto render_restored(Request& request, Render render) {
  decltype(render(request)) rendered;
  try {
    with_restored(request, [&](Request& restored) { rendered = render(restored); });
  } catch (const Error& error) {
    reject("f_{} could not be undone, which runs it again with the attributes as they were: {}",
           request.job.function.name, error.what());
  }
  return rendered;
}

}  // namespace interlock::remote
