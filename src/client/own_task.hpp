#pragma once

#include <cstdint>
#include <functional>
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

  // Sets an attribute, given its value by device.
  void set_each(std::string_view attribute, const Json& values);

  // Commits if `work` returns, and aborts if it throws an Error. Gives the task's report, with its outcomes.
  Json run(const std::function<void()>& work);

 private:
  Client& client_;
  std::int64_t id_;
};

}  // namespace interlock::client
