#include "formats/ansible/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/plain_text.hpp"
#include "formats/connection.hpp"

namespace interlock::formats::ansible {
namespace {

// A variable and its setting. Where a host has several for one setting, Ansible takes the later.
constexpr auto kVariables = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ansible_host", "host"},
    {"ansible_ssh_host", "host"},
    {"ansible_port", "port"},
    {"ansible_ssh_port", "port"},
    {"ansible_user", "username"},
    {"ansible_ssh_user", "username"},
    {"ansible_password", "password"},
    {"ansible_ssh_pass", "password"},
    {"ansible_ssh_password", "password"},
    {"ansible_private_key_file", "ssh_key"},
    {"ansible_ssh_private_key_file", "ssh_key"},
    {"ansible_become_password", "enable_password"},
    {"ansible_become_pass", "enable_password"},
});

// OpenSSH's arguments, a word at a time, with -o Name=value as three words.
std::istringstream ssh_words(std::string arguments) {
  std::ranges::replace_if(arguments, [](char c) { return c == '=' || c == '"' || c == '\''; }, ' ');
  return std::istringstream(arguments);
}

// The value of an option such as -J, -o ProxyJump or -oProxyJump, up to any ProxyCommand.
std::string ssh_option(const std::string& arguments, std::string_view flag, std::string_view name) {
  std::istringstream words = ssh_words(arguments);
  for (std::string word; words >> word && !lower_case(word).ends_with("proxycommand");) {
    if (word == flag || (!name.empty() && lower_case(word).ends_with(name))) return words >> word ? word : "";
  }
  return {};
}

// From -J, ProxyJump, or a ProxyCommand that runs `ssh -W`.
std::string jump_host(const std::string& arguments) {
  if (std::string jump = ssh_option(arguments, "-J", "proxyjump"); !jump.empty()) return jump;
  std::istringstream words = ssh_words(arguments);
  std::string word;
  while (words >> word && !lower_case(word).ends_with("proxycommand")) continue;
  if (!(words >> word) || word != "ssh" || arguments.find("-W") == std::string::npos) return {};
  std::string host;
  std::string user;
  std::string port;
  for (std::string value; words >> word;) {
    if (word[0] != '-' && host.empty()) host = word;
    if (word == "-l" && words >> value) user = value + "@";
    if (word == "-p" && words >> value) port = ":" + value;
    if (word == "-W" || word == "-i" || word == "-F") words >> value;
    if (word == "-o") words >> value >> value;
  }
  return host.empty() ? "" : user + host + port;
}

bool is_yes(JsonView value) {
  const std::string text = lower_case(value.text());
  return text == "true" || text == "yes" || text == "on" || text == "1";
}

}  // namespace

void connect_host(Device& host, Inventory& inventory) {
  std::map<std::string_view, JsonView> variables;
  for (const auto& [name, value] : host.attributes) {
    if (name.starts_with("\"ansible_")) variables.emplace(name.substr(1, name.size() - 2), value);
  }
  ObjectBuilder builder;
  const auto use = [&](std::string_view name) {
    const auto found = variables.find(name);
    if (found == variables.end()) return JsonView();
    if (const auto reason = host.unresolved.get_text(name); reason && !host.unresolved.find("connection")) {
      host.unresolved.set("connection", quote(fmt::format("it comes from `{}`: {}", name, *reason)));
    }
    return found->second;
  };
  for (const auto& [variable, setting] : kVariables) builder.set_unless_empty(setting, use(variable));

  const std::string plugin = use("ansible_connection").text();
  const std::string system = use("ansible_network_os").text();
  if (is_yes(use("ansible_become"))) builder.set("enable", "true");
  if (plugin.ends_with("netconf")) builder.set_text("driver", "netconf");
  if (!system.empty()) {
    builder.set_text("platform", platform_named(system));
  } else if (plugin.empty() || plugin.ends_with("ssh") || plugin == "smart" || plugin == "paramiko") {
    builder.set_text("platform", "linux");
  }
  for (const std::string_view name :
       {"ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"}) {
    const std::string arguments = use(name).text();
    if (arguments.empty()) continue;
    const std::string jump = jump_host(arguments);
    const std::string known_hosts = ssh_option(arguments, "", "userknownhostsfile");
    builder.set_unless_empty("jump", quote(jump))
        .set_unless_empty("ssh_config", quote(ssh_option(arguments, "-F", "")));
    if (known_hosts != "/dev/null") builder.set_unless_empty("known_hosts", quote(known_hosts));
    if (jump.empty() && lower_case(arguments).find("proxycommand") != std::string::npos) {
      inventory.warnings.push_back(
          {host.name, "its ProxyCommand is not carried over; put it in ~/.ssh/config"});
    }
  }
  attach_connection(host, builder.finish(), inventory);
}

Attributes connection_variables(JsonView settings) {
  ObjectBuilder variables;
  variables.set_unless_empty("ansible_host", settings["hostname"]);
  std::string_view previous;
  for (const auto& [variable, setting] : kVariables) {
    if (std::exchange(previous, setting) != setting) variables.set_unless_empty(variable, settings[setting]);
  }
  if (const std::string_view system = ansible_network_os(settings["platform"].text()); !system.empty()) {
    variables.set_text("ansible_network_os", system)
        .set_text("ansible_connection", "ansible.netcommon.network_cli");
  }
  if (settings["driver"].text() == "netconf")
    variables.set_text("ansible_connection", "ansible.netcommon.netconf");
  if (is_yes(settings["enable"])) variables.set("ansible_become", "true");
  if (is_yes(settings["enable"]) && settings["platform"].text() != "linux")
    variables.set_text("ansible_become_method", "enable");

  // Ansible splits these arguments as a shell does, so the host must be one plain word.
  const std::string jump = settings["jump"].text();
  if (!jump.empty() && jump.find_first_of(" \t\n'\"\\") == std::string::npos) {
    variables.set_text("ansible_ssh_common_args", "-o ProxyJump=" + jump);
  }
  return variables.finish();
}

}  // namespace interlock::formats::ansible
