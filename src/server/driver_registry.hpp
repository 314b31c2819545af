#pragma once

#include <map>
#include <memory>

#include "device/driver.hpp"
#include "sim/simulator.hpp"

namespace interlock::server {

bool is_simulated(const network::Attributes& attributes, const device::Access& access);

// This machine's drivers, each made when it is first needed.
class DriverRegistry final : public device::Drivers {
 public:
  using OpenSimulated = std::function<std::unique_ptr<store::Sql>()>;

  DriverRegistry(Loop& loop, OpenSimulated open_simulated)
      : loop_(loop), open_simulated_(std::move(open_simulated)) {}

  device::Driver& choose(std::string_view device, const network::Attributes& attributes,
                         const device::Function& function, const device::Access& access) override;

  sim::Simulator& simulator();

 private:
  using Factory = std::unique_ptr<device::Driver> (*)();

  device::Driver& reach(std::string_view device, const network::Attributes& attributes,
                        const device::Function& function, const device::Access& access);

  Loop& loop_;
  OpenSimulated open_simulated_;
  std::optional<sim::Simulator> simulator_;
  std::map<Factory, std::unique_ptr<device::Driver>> drivers_;
  std::map<const device::Driver*, std::unique_ptr<device::Driver>> gates_;  // By the driver behind each.
};

}  // namespace interlock::server
