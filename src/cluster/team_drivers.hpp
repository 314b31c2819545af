#pragma once

#include <map>
#include <memory>

#include "base/loop.hpp"
#include "device/driver.hpp"

namespace interlock::cluster {

class Dispatcher;

// The drivers of a team's leader. Each acts as one of `local` does, but hands the calls for a device to one
// of the workers of its region, if it has any. It also keeps writes from a device that a worker is still
// writing to for an earlier leader.
class TeamDrivers final : public device::Drivers {
 public:
  TeamDrivers(Loop& loop, device::Drivers& local, Dispatcher& dispatcher)
      : loop_(loop), local_(local), dispatcher_(dispatcher) {}

  device::Driver& choose(std::string_view device, const network::Attributes& attributes,
                         const device::Function& function, const device::Access& access) override;

 private:
  Loop& loop_;
  device::Drivers& local_;
  Dispatcher& dispatcher_;
  std::map<const device::Driver*, std::shared_ptr<device::Driver>> drivers_;  // By the driver behind each.
};

}  // namespace interlock::cluster
