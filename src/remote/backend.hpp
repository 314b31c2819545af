#pragma once

#include <memory>

#include "device/driver.hpp"
#include "remote/channel.hpp"
#include "remote/endpoint.hpp"
#include "remote/secrets.hpp"

namespace interlock::remote {

// One call being served.
struct Request {
  const device::Job& job;
  const device::Call& call;
  Secrets& secrets;
  Endpoint endpoint;
  Deadline deadline;  // Function::timeout from when the call began to be served.

  // Set this just before sending anything that can change the device.
  bool sent = false;

  // The entry of Function::run for the device's platform, else its driver, else `any`; else null.
  const Json& recipe(const device::Function& function) const;
};

// The part of a driver that knows a kind of device, written as blocking code.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual bool needs_links() const { return false; }
  virtual bool atomic_by_default() const { return false; }

  // Fills in `reply`. Runs on many threads at once, and should end by the request's deadline.
  // An exception makes the outcome `failed`, and `untouched` unless the request was sent. NoAnswer after it
  // was sent makes it `unknown`, as does any exception in a probe. Secrets are masked afterwards in the
  // reply's message, output and commands.
  virtual void serve(Request& request, device::Reply& reply) = 0;
};

// Serves calls on threads that are started as they are needed, up to max_connections().
std::unique_ptr<device::Driver> make_driver(std::unique_ptr<Backend> backend);

}  // namespace interlock::remote
