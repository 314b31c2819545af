#include "server/driver_registry.hpp"

#include "base/error.hpp"
#include "remote/endpoint.hpp"
#if __has_include("frr/driver.hpp")
#include "frr/driver.hpp"
#endif
#if __has_include("netconf/driver.hpp")
#include "netconf/driver.hpp"
#endif
#if __has_include("plugin/driver.hpp")
#include "plugin/driver.hpp"
#endif

namespace interlock::server {

bool is_simulated(const network::Attributes& attributes, const device::Access& access) {
  return access.settings.value("simulated", false) || remote::driver_name(attributes, access) == "sim";
}

device::Driver& DriverRegistry::choose(std::string_view device, const network::Attributes& attributes,
                                       [[maybe_unused]] const device::Function& function,
                                       const device::Access& access) {
  if (is_simulated(attributes, access)) return simulator();
  const std::string name = remote::driver_name(attributes, access);
  Factory factory = nullptr;
#if __has_include("plugin/driver.hpp")
  if (!name.empty()) factory = plugin::make_python_driver;
#endif
#if __has_include("frr/driver.hpp")
  if (name == "linux") factory = frr::make_driver;
#endif
#if __has_include("netconf/driver.hpp")
  if (name == "netconf") factory = netconf::make_driver;
#endif
#if __has_include("plugin/driver.hpp")
  if (function.run.contains("program")) factory = plugin::make_program_driver;
#endif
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
  if (!simulator_) simulator_.emplace(loop_, state_folder_ / "simulated.db");
  return *simulator_;
}

}  // namespace interlock::server
