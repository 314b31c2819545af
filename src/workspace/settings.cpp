#include "workspace/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/yaml.hpp"

namespace interlock::workspace {
namespace {

struct Setting {
  std::string_view name;
  std::string_view expected;
  bool (*fits)(const Json& value);
};

bool is_mapping(const Json& value) { return value.is_object(); }
bool is_text(const Json& value) { return value.is_string(); }
bool is_text_or_texts(const Json& value) {
  return is_text(value) || (value.is_array() && !value.empty() && std::ranges::all_of(value, is_text));
}
bool is_seconds(const Json& value) { return value.is_number() && value >= 0; }

bool is_lock_settings(const Json& value) {
  const auto fits = [](const auto& item) {
    if (item.key() == "policy") return item.value() == "fifo" || item.value() == "ldsf";
    return item.key() == "timeout" && is_seconds(item.value());
  };
  return value.is_object() && std::all_of(value.items().begin(), value.items().end(), fits);
}

constexpr std::array kSettings = {
    Setting{"simulated", "true or false", [](const Json& value) { return value.is_boolean(); }},
    Setting{"locks", "a mapping with `policy` (fifo or ldsf) and `timeout` (seconds)", is_lock_settings},
    Setting{"server", "the address of a team server, or a list of them", is_text_or_texts},
    Setting{"ca", "the path of a certificate", is_text},
    Setting{"on_held", "a shell command", is_text},
    Setting{"idle_timeout", "a number of seconds", is_seconds},
    Setting{"history_days", "a number of days, at least 1",
            [](const Json& value) { return value.is_number() && value >= 1 && value <= 36500; }},
    Setting{"python", "the path of a Python 3", is_text},
    Setting{"connection", "a mapping", is_mapping},
    Setting{"secrets", "a mapping", is_mapping},
};

}  // namespace

std::string first_settings(bool simulated) {
  return fmt::format(R"(# When true, every device is simulated, whatever its attributes say.
simulated: {}

# server: https://interlock.example.com:8443   # A team's server, in place of a local one.
# locks:
#   timeout: 900        # Seconds that a task waits for a lock.
# on_held: ./page.sh    # Run, with the task as JSON on standard input, when a task needs a person.
# history_days: 400     # Finished tasks are removed after this long. By default they stay.
# connection:           # Defaults for reaching devices.
#   username: admin
)",
                     simulated);
}

Json read_settings(const std::string& text, const std::string& file) {
  const YamlDocument document(text, file);
  const YamlNode given = document.root();
  if (!given.is_null() && !given.is_mapping()) given.reject("settings are lines of the form `name: value`");
  Json settings = Json::object();
  for (const auto& [name, key, node] : given.members()) {
    const auto* setting = std::ranges::find(kSettings, name, &Setting::name);
    if (setting == kSettings.end()) {
      std::vector<std::string_view> names;
      std::ranges::transform(kSettings, std::back_inserter(names), &Setting::name);
      key.reject(fmt::format("unknown setting `{}`; the settings are {}", name, fmt::join(names, ", ")));
    }
    Json value = Json::parse(node.json());
    if (value.is_null()) continue;
    if (!setting->fits(value)) key.reject(fmt::format("`{}` must be {}", name, setting->expected));
    settings[std::string(name)] = std::move(value);
  }
  return settings;
}

}  // namespace interlock::workspace
