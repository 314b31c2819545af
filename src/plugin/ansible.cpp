#include "plugin/ansible.hpp"

#include <nlohmann/json.hpp>

namespace interlock::plugin {
namespace {

// Ansible would otherwise evaluate a value such as "{{ lookup('pipe', ...) }}".
Json as_plain_data(Json value) {
  if (value.is_string() && value.get_ref<const std::string&>().find_first_of("{#") != std::string::npos) {
    return {{"__ansible_unsafe", std::move(value)}};
  }
  if (value.is_structured()) {
    for (Json& member : value) member = as_plain_data(std::move(member));
  }
  return value;
}

}  // namespace

Json ansible_inventory(const remote::Endpoint& endpoint, const Json& given) {
  Json variables = given["attributes"];
  const Json groups = variables.value("groups", Json());
  // Ansible gives these names a meaning of its own.
  for (const char* name : {"groups", "connection", "name", "port", "tags"}) variables.erase(name);
  variables["interlock"] = given;
  variables["ansible_host"] = endpoint.host();
  if (const auto port = endpoint.port()) variables["ansible_port"] = *port;
  if (const auto user = endpoint.text("username"); !user.empty()) variables["ansible_user"] = user;
  // Modules for network devices log in by themselves. Given these, the others would ask for sshpass.
  if (const auto platform = endpoint.text("platform"); !platform.empty() && endpoint.driver() != "linux") {
    if (!variables.contains("ansible_network_os")) variables["ansible_network_os"] = platform;
    if (const Path key = endpoint.path("ssh_key"); !key.empty()) variables["ansible_private_key_file"] = key;
    if (!endpoint.password().empty()) variables["ansible_password"] = endpoint.password();
    if (const auto secret = endpoint.password("enable_password"); !secret.empty()) {
      variables["ansible_become_password"] = secret;
    }
  }
  const Json hosts = {{"hosts", Json::array({endpoint.device()})}};
  Json inventory = {{"ungrouped", hosts}};
  for (const Json& group : groups) {
    if (group.is_string()) inventory[group.get<std::string>()] = hosts;
  }
  inventory["_meta"] = {{"hostvars", {{endpoint.device(), as_plain_data(std::move(variables))}}}};
  return inventory;
}

void configure_ansible(Environment& environment, const Path& inventory_script, const Path& ssh_script) {
  environment["ANSIBLE_INVENTORY"] = inventory_script;
  environment["ANSIBLE_SSH_EXECUTABLE"] = ssh_script;
  environment["ANSIBLE_SSH_TRANSFER_METHOD"] = "piped";  // sftp and scp would not go through that script.
  // By default Ansible does nothing in these cases, and exits with 0.
  environment["ANSIBLE_INVENTORY_UNPARSED_FAILED"] = "true";
  environment.try_emplace("ANSIBLE_HOST_PATTERN_MISMATCH", "error");
}

}  // namespace interlock::plugin
