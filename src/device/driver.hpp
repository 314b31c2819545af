#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "device/job.hpp"

namespace interlock::device {

// One way of reaching devices. The engine calls it from its own thread only.
class Driver {
 public:
  using Done = std::function<void(std::vector<Reply>)>;

  virtual ~Driver() = default;

  // The most calls that one job may hold, which bounds how many devices a write reaches at once.
  virtual std::size_t cap(const Access& access) const = 0;

  virtual bool needs_links() const { return false; }

  // Whether a push that reaches only such drivers is atomic unless the task says otherwise.
  virtual bool atomic_by_default() const { return false; }

  // Starts the calls, all at once if it can, and neither blocks nor throws. Calls `done` once, from any
  // thread, with a reply for each call in order. Once the driver is destroyed it calls nothing.
  virtual void run(Job job, Done done) = 0;
};

// Decides which driver reaches a device.
class Drivers {
 public:
  virtual ~Drivers() = default;

  // Throws an `input` error that says what to set if no driver fits.
  virtual Driver& choose(std::string_view device, const network::Attributes& attributes,
                         const Function& function, const Access& access) = 0;
};

}  // namespace interlock::device
