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
                                                                   "key_string",
                                                                   "bgp_key",
                                                                   "ospf_key",
                                                                   "pass_word",
                                                                   "pass_phrase",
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

constexpr auto kKeyedProtocols = std::to_array<std::string_view>({"tacacs", "radius", "snmp"});

constexpr std::size_t kImportedKeyDigits = 15;

bool has_url_password(std::string_view json) {
  for (std::size_t scheme = 0; (scheme = json.find("://")) != std::string_view::npos;) {
    json.remove_prefix(scheme + 3);
    const std::size_t end = json.find_first_of("/ @");
    if (end != std::string_view::npos && json[end] == '@' && json.find(':') < end) return true;
  }
  return false;
}

// Such as {{ vault_password }}, which only says where the password is, unlike {{ 'it' | password_hash }}.
bool is_bare_template(std::string_view text) {
  std::string bare(text);
  std::erase(bare, ' ');
  std::ranges::replace(bare, '"', '\'');
  const auto in_text = [&](const char* part) { return bare.find(part) != std::string::npos; };
  return bare.starts_with("{{") && bare.find("}}") == bare.size() - 2 &&
         std::ranges::none_of(std::array{"{{'", "{{('", "default(", "|d(", "or'", "else'"}, in_text);
}

// "enablePass 2" is enable_pass.
std::string name_in_words(std::string_view name) {
  std::string words;
  for (const char c : name.substr(0, name.find_last_not_of("0123456789_ ") + 1)) {
    if (c >= 'A' && c <= 'Z' && !words.empty() && words.back() >= 'a' && words.back() <= 'z') words += '_';
    words += c == '-' || c == ' ' || c == '.' ? '_' : c;
  }
  return lower_case(words);
}

}  // namespace

bool is_secret_name(std::string_view name) {
  std::string words = name_in_words(name);
  for (const std::string_view form : {"_encrypted", "_hash", "_hashed", "_clear", "_plain"}) {
    if (words.ends_with(form)) words.erase(words.size() - form.size());
  }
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

bool is_imported_key(std::string_view key) {
  return key.size() == kImportedKeyDigits &&
         key.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_vault(std::string_view text) { return trimmed(text).starts_with("$ANSIBLE_VAULT;"); }

void Secrets::append_hidden(std::string& out, JsonView value, bool secret) {
  append(out, value, {.secret = secret}, Templates::hide);
}

void Secrets::append_attribute(std::string& out, std::string_view name, JsonView value, Templates templates) {
  append(out, value, meaning_of(name), templates);
}

void Secrets::append(std::string& out, JsonView value, Meaning meaning, Templates templates) {
  if (value.is_array()) {
    return value.rewrite(out,
                         [&](std::string_view, JsonView item) { append(out, item, meaning, templates); });
  }
  if (value.is_object()) {
    return value.rewrite(out, [&](std::string_view name, JsonView member) {
      Meaning inner = meaning_of(name);
      // A number inside a password's mapping is its type or length.
      inner.secret = inner.secret || (meaning.secret && !member.is_number());
      inner.keyed = inner.keyed || meaning.keyed;
      inner.key = inner.key || (meaning.key && inner.label);
      append(out, member, inner, templates);
    });
  }
  const bool readable = value.is_number() || (value.is_string() && !value.is_empty());
  const bool secret = meaning.secret || (meaning.keyed && meaning.key);
  if (readable && (secret || has_url_password(value.json()))) {
    const std::string text = value.text();
    const bool kept = templates == Templates::keep && is_bare_template(text);
    if (!kept && !is_secret_reference(text) && !is_vault(text)) return append_quoted(out, reference_to(text));
  }
  out += value.json();
}

Secrets::Meaning Secrets::meaning_of(std::string_view name) {
  if (const auto known = meanings_.find(name); known != meanings_.end()) return known->second;
  const std::string words = name_in_words(name);
  const auto in_words = [&](std::string_view part) { return words.find(part) != std::string::npos; };
  const std::string last = words.substr(words.rfind('_') + 1);
  const Meaning meaning = {is_secret_name(name), std::ranges::any_of(kKeyedProtocols, in_words),
                           last == "key" || last == "community" || last == "communities" ||
                               words.ends_with("community_name") || words.ends_with("community_strings"),
                           last == "name" || last == "string" || last == "value" || last == "text"};
  return meanings_.emplace(name, meaning).first->second;
}

std::string Secrets::reference_to(const std::string& password) {
  static thread_local std::mt19937_64 random = [] {
    std::random_device entropy;
    std::seed_seq seed = {entropy(), entropy(), entropy(), entropy()};
    return std::mt19937_64(seed);
  }();
  std::string& key = key_by_value[password];
  if (key.empty()) key = fmt::format("{:0{}x}", random() >> 4, kImportedKeyDigits);
  return std::string(kStoredSecret) + key;
}

}  // namespace interlock::formats
