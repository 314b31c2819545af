#include "formats/secret_names.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>

#include "base/csv.hpp"
#include "base/plain_text.hpp"

namespace interlock::formats {
namespace {

constexpr auto kSecretEndings = std::to_array<std::string_view>(
    {"password", "passwords", "passwd", "passphrase", "secret", "secrets", "apikey"});

constexpr auto kSecretLastWords = std::to_array<std::string_view>({
    "pass",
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
    "community_string",
});

constexpr auto kKeyedProtocols = std::to_array<std::string_view>({"tacacs", "radius", "snmp"});

// Each between spaces.
constexpr std::string_view kCommunityFields =
    " access access_list acl acl_v4 acl_v6 authorization clients community community_name community_string"
    " description enable enabled group key mode name permission permissions source state string text type"
    " value version view ";
constexpr std::string_view kRoleWords =
    " communities community default only read readonly readwrite ro rw snmp string strings trap v v2c write ";

bool is_among(std::string_view words, std::string_view word) {
  return words.find(" " + std::string(word) + " ") != std::string_view::npos;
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

Clues clues_in(std::string_view name) {
  const std::string words = name_in_words(name);
  const auto in_words = [&](std::string_view part) { return words.find(part) != std::string::npos; };
  const std::string last = words.substr(words.rfind('_') + 1);
  const bool communities =
      last == "community" || last == "communities" || words.ends_with("community_strings");
  return {.secret = is_secret_name(name),
          .keyed = std::ranges::any_of(kKeyedProtocols, in_words),
          .key = communities || last == "key" || words.ends_with("community_name"),
          .label = last == "name" || last == "string" || last == "value" || last == "text",
          .communities = communities};
}

Clues Clues::leading_to(Clues member) const {
  member.secret |= secret;
  member.keyed |= keyed;
  member.key |= key && member.label;
  return member;
}

bool is_community_field(std::string_view name) { return is_among(kCommunityFields, column_key(name)); }

bool is_community_role(std::string_view text) {
  const std::string words = name_in_words(text);
  return !words.empty() && std::ranges::all_of(std::views::split(words, '_'), [](const auto& word) {
    return is_among(kRoleWords, {word.begin(), word.end()});
  });
}

}  // namespace interlock::formats
