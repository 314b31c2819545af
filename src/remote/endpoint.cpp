#include "remote/endpoint.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock::remote {
namespace {

using network::Attributes;

std::optional<Attributes> connection_mapping(const Attributes& attributes) {
  const auto value = attributes.find("connection");
  if (!value || !value->starts_with('{')) return std::nullopt;
  return Attributes::from_text(std::string(*value));
}

Json default_setting(const device::Access& access, std::string_view name) {
  const auto defaults = access.settings.find("connection");
  return defaults != access.settings.end() && defaults->contains(name) ? defaults->at(name) : Json();
}

}  // namespace

std::string driver_name(const Attributes& attributes, const device::Access& access) {
  const auto mapping = connection_mapping(attributes);
  const auto named = [&](std::string_view name) {
    if (auto own = (mapping ? *mapping : attributes).get_text(name); own && !own->empty()) return *own;
    const Json fallback = default_setting(access, name);
    return fallback.is_string() ? fallback.get<std::string>() : "";
  };
  if (std::string driver = named("driver"); !driver.empty()) return driver;
  const std::string platform = lower_case(named("platform"));
  if (platform.empty()) return "";
  return platform == "linux" || platform == "frr" ? "linux" : "netmiko";
}

std::size_t max_connections(const device::Access& access) {
  constexpr std::size_t kDefault = 100;
  const Json given = default_setting(access, "max_connections");
  return given.is_number_integer() && given > 0 ? given.get<std::size_t>() : kDefault;
}

Endpoint::Endpoint(std::string device, const Attributes& attributes, const device::Access& access,
                   Secrets& secrets)
    : device_(std::move(device)),
      driver_(driver_name(attributes, access)),
      own_(connection_mapping(attributes).value_or(attributes)),
      access_(access),
      secrets_(secrets) {}

Json Endpoint::setting(std::string_view name) const {
  if (own_.find("$unresolved")) secrets_.resolve_all(own_.to_json(), "the attribute connection");
  Json value = own_.get(name);
  if ((value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty())) &&
      own_.find("defaults") != "false")
    value = default_setting(access_, name);
  return secrets_.resolve_all(std::move(value), fmt::format("the setting {}", name));
}

std::string Endpoint::text(std::string_view name) const {
  const Json value = setting(name);
  if (value.is_structured()) reject("the setting {} must be text, not a list or a mapping", name);
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

std::optional<bool> Endpoint::flag(std::string_view name) const {
  const std::string value = lower_case(text(name));
  if (value.empty()) return std::nullopt;
  if (value == "true" || value == "yes" || value == "on" || value == "1") return true;
  if (value == "false" || value == "no" || value == "off" || value == "0") return false;
  reject("the setting {} must be true or false, not {}", name, quote(value));
}

std::optional<double> Endpoint::number(std::string_view name) const {
  const std::string value = text(name);
  if (value.empty()) return std::nullopt;
  double parsed = 0;
  const char* end = value.data() + value.size();
  if (std::from_chars(value.data(), end, parsed).ptr != end || !std::isfinite(parsed)) {
    reject("the setting {} must be a number, not {}", name, quote(value));
  }
  return parsed;
}

std::string Endpoint::password(std::string_view name) const {
  std::string value = text(name);
  secrets_.hide(value);
  return value;
}

Path Endpoint::path(std::string_view name) const {
  std::string value = text(name);
  if (value.empty()) return {};
  const auto home = access_.environment.find("HOME");
  if (value.starts_with("~/") && home != access_.environment.end()) value.replace(0, 1, home->second);
  return std::filesystem::absolute(access_.workspace / value);
}

std::string Endpoint::host() const {
  for (const char* name : {"host", "hostname"}) {
    if (own_.get_text(name).value_or("").empty()) continue;
    return text(name);
  }
  const std::string shared = text("host");
  return shared.empty() ? device_ : shared;
}

std::optional<int> Endpoint::port() const {
  const auto value = number("port");
  if (!value) return std::nullopt;
  if (*value < 1 || *value > 65535 || *value != std::floor(*value)) {
    reject("the setting port must be between 1 and 65535, not {}", *value);
  }
  return static_cast<int>(*value);
}

}  // namespace interlock::remote
