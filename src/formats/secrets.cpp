#include "formats/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>

#include "base/plain_text.hpp"

namespace interlock::formats {
namespace {

constexpr Clues kCommunities = {.keyed = true, .key = true, .communities = true};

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

// Such as {name: public, access: ro}.
bool names_a_community(JsonView mapping) {
  for (const auto& member : mapping.members()) {
    const Clues clues = clues_in(member.name());
    if (is_community_field(member.name()) && (clues.label || clues.key)) return true;
  }
  return false;
}

// Such as {access: ro}, which describes the community that its key names.
bool describes_its_key(JsonView value) {
  for (const auto& member : value.members()) {
    if (is_community_field(member.name())) return !names_a_community(value);
  }
  return false;
}

// Such as `ro`, and `RW 10` with its access list.
bool is_access(JsonView value) {
  const std::string text = value.text();
  return value.is_string() && is_community_role(text.substr(0, text.find(' ')));
}

}  // namespace

bool is_secret_reference(std::string_view text) {
  return text.starts_with(kStoredSecret) || text.starts_with(kEnvironmentSecret) ||
         text.starts_with("secret:file:") || text.starts_with("secret:command:");
}

bool is_imported_key(std::string_view key) {
  return key.size() == kImportedKeyDigits &&
         key.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_vault(std::string_view text) { return trimmed(text).starts_with("$ANSIBLE_VAULT;"); }

void Secrets::append_attribute(std::string& out, std::string_view name, JsonView value, Templates templates) {
  append(out, value, known_clues(name), templates);
}

void Secrets::append_copy(std::string& out, std::span<const std::string_view> path, JsonView value) {
  Clues clues;
  for (const std::string_view step : path) {
    if (is_exact_number(step)) continue;
    const bool is_community = clues.holds_communities() && !is_community_field(step) && !is_access(value);
    clues = is_community ? kCommunities : clues.leading_to(known_clues(step));
  }
  append(out, value, clues, Templates::hide);
}

void Secrets::append_password(std::string& out, JsonView value) {
  append(out, value, {.secret = true}, Templates::hide);
}

void Secrets::append(std::string& out, JsonView value, Clues clues, Templates templates) {
  if (value.is_array()) {
    value.rewrite(out, [&](std::string_view, JsonView item) { append(out, item, clues, templates); });
  } else if (value.is_object() && clues.holds_communities()) {
    append_communities(out, value, clues, templates);
  } else if (value.is_object()) {
    value.rewrite(out, [&](std::string_view name, JsonView member) {
      append(out, member, clues_to(clues, name, member), templates);
    });
  } else if ((value.is_number() || (value.is_string() && !value.is_empty())) &&
             (clues.is_password() || has_url_password(value.json()))) {
    append_quoted(out, hidden(value.text(), templates));
  } else {
    out += value.json();
  }
}

// The community is the key in {public: ro} and the value in {ro: public}. In {noc: public} it may be either.
void Secrets::append_communities(std::string& out, JsonView mapping, Clues clues, Templates templates) {
  const bool is_one = names_a_community(mapping);
  ObjectBuilder members;
  for (const auto& member : mapping.members()) {
    std::string name = member.name();
    const JsonView value(member.value);
    Clues of_value = kCommunities;
    if (is_community_field(name) || (is_one && !is_community_role(name))) {
      of_value = clues_to(clues, name, value);
    } else if (is_access(value) || describes_its_key(value) ||
               (value.is_number() && !is_community_role(name))) {
      of_value = {.keyed = true};
      if (!name.empty()) name = hidden(std::move(name), templates);
    } else if (!is_community_role(name) && !names_a_community(value) && !name.empty()) {
      name = hidden(std::move(name), templates);
    }
    std::string json;
    append(json, value, of_value, templates);
    members.set(name, json);
  }
  out += members.finish().text();
}

Clues Secrets::clues_to(Clues outer, std::string_view name, JsonView member) {
  outer.secret &= !member.is_number();  // A number inside a password's mapping is its type or length.
  return outer.leading_to(known_clues(name));
}

Clues Secrets::known_clues(std::string_view name) {
  if (const auto known = clues_.find(name); known != clues_.end()) return known->second;
  return clues_.emplace(name, clues_in(name)).first->second;
}

// A reference to `text`, unless that only says where a password is.
std::string Secrets::hidden(std::string text, Templates templates) {
  if ((templates == Templates::keep && is_bare_template(text)) || is_secret_reference(text) || is_vault(text))
    return text;
  static thread_local std::mt19937_64 random = [] {
    std::random_device entropy;
    std::seed_seq seed = {entropy(), entropy(), entropy(), entropy()};
    return std::mt19937_64(seed);
  }();
  std::string& key = key_by_value[std::move(text)];
  if (key.empty()) key = fmt::format("{:0{}x}", random() >> 4, kImportedKeyDigits);
  return std::string(kStoredSecret) + key;
}

}  // namespace interlock::formats
