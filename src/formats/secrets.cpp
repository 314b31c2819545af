#include "formats/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>

#include "base/plain_text.hpp"

namespace interlock::formats {
namespace {

constexpr auto kSecretEndings = std::to_array<std::string_view>(
    {"password", "passwords", "passwd", "passphrase", "secret", "secrets", "apikey"});

constexpr auto kSecretLastWords = std::to_array<std::string_view>({"pass",
                                                                   "pw",
                                                                   "pwd",
                                                                   "psk",
                                                                   "token",
                                                                   "password_hash",
                                                                   "api_key",
                                                                   "auth_key",
                                                                   "authentication_key",
                                                                   "md5_key",
                                                                   "priv_key",
                                                                   "private_key",
                                                                   "radius_key",
                                                                   "secret_key",
                                                                   "shared_key",
                                                                   "tacacs_key",
                                                                   "snmp_community",
                                                                   "ro_community",
                                                                   "rw_community",
                                                                   "community_string"});

bool has_url_password(std::string_view json) {
  const std::size_t scheme = json.find("://");
  if (scheme == std::string_view::npos) return false;
  json.remove_prefix(scheme + 3);
  const std::size_t end = json.find_first_of("/ @");
  return end != std::string_view::npos && json[end] == '@' && json.find(':') < end;
}

// Such as {{ vault_password }}, which only says where the password is.
bool is_bare_template(std::string_view text) {
  return text.starts_with("{{") && text.ends_with("}}") && text.find("default(") == std::string_view::npos;
}

}  // namespace

bool is_secret_name(std::string_view name) {
  std::string words = lower_case(name.substr(0, name.find_last_not_of("0123456789_") + 1));
  std::ranges::replace_if(words, [](char c) { return c == '-' || c == ' ' || c == '.'; }, '_');
  const auto ends_it = [&](std::string_view end) {
    return !words.empty() && words.back() == end.back() && words.ends_with(end);
  };
  return std::ranges::any_of(kSecretEndings, ends_it) ||
         std::ranges::any_of(kSecretLastWords, [&](std::string_view end) {
           return ends_it(end) && (words.size() == end.size() || words[words.size() - end.size() - 1] == '_');
         });
}

bool is_secret_reference(std::string_view text) {
  return text.starts_with(kStoredSecret) || text.starts_with(kEnvironmentSecret) ||
         text.starts_with("secret:file:") || text.starts_with("secret:command:");
}

bool is_vault(std::string_view text) { return trimmed(text).starts_with("$ANSIBLE_VAULT;"); }

void Secrets::append_hidden(std::string& out, JsonView value, bool secret, Templates templates) {
  if (value.is_object() || value.is_array()) {
    value.rewrite(out, [&](std::string_view name, JsonView inner) {
      // A number inside a password's mapping is its type or length.
      append_hidden(out, inner, (secret && !inner.is_number()) || is_secret(name), templates);
    });
    return;
  }
  const bool readable = value.is_number() || (value.is_string() && !value.is_empty());
  if (readable && (secret || has_url_password(value.json()))) {
    const std::string text = value.text();
    const bool kept = templates == Templates::keep && is_bare_template(text);
    if (!kept && !is_secret_reference(text) && !is_vault(text)) return append_quoted(out, reference_to(text));
  }
  out += value.json();
}

bool Secrets::is_secret(std::string_view name) {
  const auto known = verdicts_.find(name);
  return (known != verdicts_.end() ? known : verdicts_.emplace(name, is_secret_name(name)).first)->second;
}

std::string Secrets::reference_to(const std::string& password) {
  static thread_local std::mt19937_64 random = [] {
    std::random_device entropy;
    std::seed_seq seed = {entropy(), entropy(), entropy(), entropy()};
    return std::mt19937_64(seed);
  }();
  std::string& key = key_by_value[password];
  if (key.empty()) key = fmt::format("{:015x}", random() >> 4);
  return std::string(kStoredSecret) + key;
}

}  // namespace interlock::formats
