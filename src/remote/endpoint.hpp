#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "device/job.hpp"
#include "remote/secrets.hpp"

namespace interlock::remote {

// The `driver` setting, else what the platform implies, else empty. Cheap enough to ask of a whole fleet.
std::string driver_name(const network::Attributes& attributes, const device::Access& access);

// `max_connections` under `connection:` in interlock.yaml.
std::size_t max_connections(const device::Access& access);

// A device's connection settings: its attribute `connection` if that is a mapping, else its top-level
// attributes, over `connection:` in interlock.yaml. Whatever reads a setting resolves a secret reference, and
// throws an `input` error that names a setting that is malformed or that an import left unresolved.
class Endpoint {
 public:
  // `access` and `secrets` must outlive it.
  Endpoint(std::string device, const network::Attributes& attributes, const device::Access& access,
           Secrets& secrets);

  // Any setting, for those that only one driver knows. Unset is null, empty or nothing.
  Json setting(std::string_view name) const;
  std::string text(std::string_view name) const;
  std::optional<bool> flag(std::string_view name) const;
  std::optional<double> number(std::string_view name) const;

  // Like text(), but masked from now on even if it was not given by reference.
  std::string password(std::string_view name = "password") const;

  // Absolute: `~` is the caller's home, and a relative path starts at the workspace.
  Path path(std::string_view name) const;

  std::string host() const;  // `host`, else `hostname`, else the device's name.
  std::optional<int> port() const;

  const std::string& device() const { return device_; }
  const std::string& driver() const { return driver_; }
  const device::Access& access() const { return access_; }

 private:
  std::string device_;
  std::string driver_;
  network::Attributes own_;
  const device::Access& access_;
  Secrets& secrets_;
};

}  // namespace interlock::remote
