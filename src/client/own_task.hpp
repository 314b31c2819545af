#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <string_view>

#include "client/client.hpp"

namespace interlock::client {

// A task that this process begins, works in and ends. The client must outlive it.
class OwnTask {
 public:
  // `fields` are those of POST /tasks.
  OwnTask(Client& client, Json fields);

  std::int64_t id() const { return id_; }

  // POST /tasks/ID/OPERATION. A device's failure is thrown like any other error.
  Json call(std::string_view operation, const Json& fields);

  // The number of a new region. The second also locks it for writing.
  Json open(const Json& selector);
  Json lock(const Json& selector);

  // The `values` of a region. `fields` may ask for one `attribute`, or for `links`.
  Json get(const Json& region, Json fields = Json::object());

  // Sets an attribute, given its value by device. Returns the region of those devices.
  Json set_each(std::string_view attribute, const Json& values);

  // Commits if `work` returns, and aborts if it throws an Error. Gives the task's report, with its outcomes.
  Json run(const std::function<void()>& work);

  // For a caller that throws its own errors, and leaves the task to fail with the client. Throws its failure.
  void commit();

 private:
  Client& client_;
  std::int64_t id_;
};

}  // namespace interlock::client
