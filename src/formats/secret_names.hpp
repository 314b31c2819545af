#pragma once

#include <string_view>

// Which values are passwords, as far as their names tell.
namespace interlock::formats {

// Whether a value of this name is taken for a password: `password`, `bgp_secret`, `API token` and the like.
bool is_secret_name(std::string_view name);

// What is known of a value from the names that lead to it.
struct Clues {
  bool is_password() const { return secret || (keyed && key); }
  bool holds_communities() const { return communities && (secret || keyed); }

  // Those to a member of this value, whose name alone gives `member`.
  Clues leading_to(Clues member) const;

  bool secret = false;
  bool keyed = false;  // It configures a protocol in which a `key` or a `community` is a password.
  bool key = false;
  bool label = false;  // In a mapping that describes a key, it is the key itself.
  bool communities = false;
};

Clues clues_in(std::string_view name);

// Whether a mapping with this member describes one SNMP community, as {name: public, access: ro} does.
bool is_community_field(std::string_view name);

// Whether `text` only says what a community is for, as `ro`, `read-write` and `trap_community` do.
bool is_community_role(std::string_view text);

}  // namespace interlock::formats
