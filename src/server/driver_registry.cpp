#include "server/driver_registry.hpp"

#include "base/error.hpp"
#include "frr/driver.hpp"
#include "netconf/driver.hpp"
#include "p4switch/driver.hpp"
#include "p4switch/gate.hpp"
#include "plugin/driver.hpp"
#include "remote/endpoint.hpp"

namespace interlock::server {

bool is_simulated(const network::Attributes& attributes, const device::Access& access) {
  return access.settings.value("simulated", false) || remote::driver_name(attributes, access) == "sim";
}

device::Driver& DriverRegistry::choose(std::string_view device, const network::Attributes& attributes,
                                       const device::Function& function, const device::Access& access) {
  device::Driver& driver = reach(device, attributes, function, access);
  if (!p4switch::is_gated(function)) return driver;
  std::unique_ptr<device::Driver>& gate = gates_[&driver];
  if (!gate) gate = p4switch::make_gate(loop_, driver);
  return *gate;
}

device::Driver& DriverRegistry::reach(std::string_view device, const network::Attributes& attributes,
                                      const device::Function& function, const device::Access& access) {
  if (is_simulated(attributes, access)) return simulator();
  const std::string name = remote::driver_name(attributes, access);
  Factory factory = nullptr;
  if (!name.empty()) factory = plugin::make_python_driver;
  if (name == "linux") factory = frr::make_driver;
  if (name == "netconf") factory = netconf::make_driver;
  if (plugin::runs_program(function, attributes, access)) factory = plugin::make_program_driver;
  // A lab switch in line on a router's ports takes the router's upgrades.
  if (name == "p4switch" || (p4switch::is_gated(function) && attributes.find("p4_socket")))
    factory = p4switch::make_driver;
  if (factory == nullptr) {
    reject(
        "nothing says how to reach {}: give it a `platform` or a `driver` (linux, netconf, netmiko, or sim "
        "to simulate it)",
        device);
  }
  std::unique_ptr<device::Driver>& driver = drivers_[factory];
  if (!driver) driver = factory();
  return *driver;
}

sim::Simulator& DriverRegistry::simulator() {
  if (!simulator_) simulator_.emplace(loop_, open_simulated_());
  return *simulator_;
}

}  // namespace interlock::server
