#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "base/json.hpp"
#include "device/job.hpp"
#include "remote/connections.hpp"

namespace interlock::plugin {

using remote::Deadline;

// A Python process that holds one driver's session with one device. python/interlock/drivers/worker.py is its
// side of the conversation. It ends, with all that it has started, when this object does.
class Worker : public remote::Connection {
 public:
  struct Message {
    Json fields;
    std::string text;  // Bytes, which JSON could not carry.
  };

  // Answers a driver's question about its device, or throws.
  using Oracle = std::function<Json(const std::string& question, const std::string& subject)>;

  explicit Worker(Descriptor socket) : socket_(std::move(socket)) {}

  // Has the driver's `method` called. Throws a `refused` error if the driver says no, and a `failed` one for
  // any other exception. Throws NoAnswer if the connection is lost or the deadline passes.
  Message call(const std::string& method, Message order, const Oracle& oracle, Deadline deadline);

  // Whether the last call passed its deadline, and the driver is still at it as far as is known.
  bool overdue() const { return overdue_; }

  // Waits for that call to end. Throws NoAnswer if it does not, or if the connection was lost meanwhile.
  void await_overdue(Deadline deadline);

  bool usable(Deadline deadline) override;

  // As the driver last gave them.
  std::string dialect;
  std::vector<std::string> functions;

 private:
  Message converse(const Oracle& oracle, Deadline deadline);
  void send(Message message);
  Message receive(Deadline deadline);

  Descriptor socket_;
  std::string received_;
  bool overdue_ = false;
  bool sound_ = true;
};

// Starts workers, by way of one Python process that forks them. Any thread may use it.
class Nursery {
 public:
  Nursery() = default;
  ~Nursery();

  std::unique_ptr<Worker> start(const device::Access& access, Deadline deadline);

 private:
  void stop();

  std::mutex mutex_;
  std::unique_ptr<remote::Channel> parent_;
  std::vector<std::string> command_;
  std::string socket_path_;
};

}  // namespace interlock::plugin
