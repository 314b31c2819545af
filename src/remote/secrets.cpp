#include "remote/secrets.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "yang/vault.hpp"

namespace interlock::remote {
namespace {

constexpr std::size_t kMaxSecretSize = 1 << 20;
constexpr Duration kSecretCommandTimeout = std::chrono::seconds(60);

std::string without_line_end(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text;
}

std::string from_environment(const device::Access& access, const std::string& name) {
  const auto found = access.environment.find(name);
  if (found == access.environment.end()) reject("the environment variable {} is not set", name);
  return found->second;
}

std::string from_file(const device::Access& access, std::string path) {
  if (path.starts_with("~/")) path.replace(0, 1, from_environment(access, "HOME"));
  return without_line_end(read_file(access.workspace / path, kMaxSecretSize));
}

std::string from_command(const device::Access& access, const std::string& name) {
  const Json commands = access.settings.value("secrets", Json());
  if (!commands.contains(name)) reject("interlock.yaml has no command {} under `secrets:`", name);
  const Json& command = commands[name];
  Launch launch = {.environment = access.environment, .folder = access.workspace};
  if (command.is_string()) {
    launch.arguments = {"sh", "-c", command};
  } else if (command.is_array() && !command.empty()) {
    for (const Json& word : command)
      launch.arguments.push_back(word.is_string() ? word.get<std::string>() : to_text(word));
  } else {
    reject("the command {} under `secrets:` must be a line or a list of words", name);
  }
  // What a failing command wrote is not shown, as it may hold the secret.
  Finished finished = run_process(launch, "", kSecretCommandTimeout);
  if (!finished.status) reject("its command did not end within {} s", to_seconds(kSecretCommandTimeout));
  if (finished.status != 0) reject("its command exited with status {}", *finished.status);
  return without_line_end(std::move(finished.output));
}

std::string from_store(const device::Access& access, const std::string& key) {
  const Path path = access.workspace / ".interlock" / "secrets.json";
  const Json store = parse_json(read_file(path), path.string());
  if (!store.contains(key)) reject("{} has no such key", path.string());
  return store[key].is_string() ? store[key].get<std::string>() : to_text(store[key]);
}

}  // namespace

std::string Secrets::fetch(const std::string& reference) const {
  const std::size_t colon = reference.find(':', std::string_view("secret:").size());
  const std::string source = reference.substr(0, colon + 1);
  const std::string name = reference.substr(colon + 1);
  if (source == "secret:env:") return from_environment(*access_, name);
  if (source == "secret:file:") return from_file(*access_, name);
  if (source == "secret:command:") return from_command(*access_, name);
  if (source == "secret:store:") return from_store(*access_, name);
  if (yang::Vault::is_own(reference)) return yang::Vault(access_->workspace).open(reference);
  reject("write secret:env:NAME, secret:file:PATH, secret:command:NAME or secret:store:KEY");
}

std::string Secrets::resolve(const std::string& text) {
  if (!is_secret(text)) return text;
  auto& [mutex, values, faults] = *fetched_;
  const std::scoped_lock lock(mutex);
  if (!values.contains(text) && !faults.contains(text)) {
    try {
      values.emplace(text, fetch(text));
    } catch (const Error& error) {
      faults.emplace(text, error.what());
    }
  }
  if (faults.contains(text)) reject("cannot resolve {}: {}", text, faults[text]);
  hide(values[text]);
  return values[text];
}

Json Secrets::resolve_all(Json value, std::string_view what) {
  if (value.is_string()) return resolve(value.get_ref<const std::string&>());
  if (value.contains("$unresolved")) {
    reject("{} was not resolved by the import: {}", what, value["$unresolved"].get<std::string>());
  }
  if (value.is_array()) {
    for (Json& item : value) item = resolve_all(std::move(item), what);
  }
  if (!value.is_object()) return value;
  Json resolved = Json::object();  // A key can be a secret too, as an SNMP community is.
  for (auto& [key, member] : value.get_ref<Json::object_t&>())
    resolved[resolve(key)] = resolve_all(std::move(member), what);
  return resolved;
}

void Secrets::hide(const std::string& value) {
  if (!value.empty()) hidden_.insert(value);
}

void Secrets::hide_referenced(const network::Attributes& attributes) {
  constexpr std::string_view kStart = "\"secret:";
  const std::string_view text = attributes.text();
  for (std::size_t at = text.find(kStart); at != std::string_view::npos; at = text.find(kStart, at + 1)) {
    if (text[at - 1] == '\\') continue;
    try {
      resolve(unquote(text.substr(at, value_length(text.substr(at)))));
    } catch (const Error&) {
      continue;  // Only a call that uses the secret should fail for want of it.
    }
  }
}

std::string Secrets::mask(std::string_view text) const {
  // All are found before any is replaced, so that secrets that overlap leave no part showing.
  std::vector<std::pair<std::size_t, std::size_t>> spans;
  for (const std::string& value : hidden_) {
    for (std::size_t at = text.find(value); at != std::string_view::npos; at = text.find(value, at + 1)) {
      spans.emplace_back(at, at + value.size());
    }
  }
  std::ranges::sort(spans);
  std::string masked;
  std::size_t copied = 0;
  for (const auto& [begin, end] : spans) {
    if (begin >= copied) masked.append(text.substr(copied, begin - copied)).append(kMask);
    copied = std::max(copied, end);
  }
  return masked.append(text.substr(copied));
}

}  // namespace interlock::remote
