#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "base/text.hpp"
#include "formats/json_text.hpp"

namespace interlock::formats {

inline constexpr std::string_view kStoredSecret = "secret:store:";
inline constexpr std::string_view kEnvironmentSecret = "secret:env:";

// Whether a value of this name is taken for a password: `password`, `bgp_secret`, `API token` and the like.
bool is_secret_name(std::string_view name);

bool is_secret_reference(std::string_view text);

// Whether a key of the secret store is of the random kind that imports make.
bool is_imported_key(std::string_view key);

// Whether `text` is encrypted with Ansible Vault.
bool is_vault(std::string_view text);

// The passwords found in a source, each under a random key that says nothing about it.
class Secrets {
 public:
  enum class Templates { hide, keep };

  // Appends `value` with a reference in place of each password: the whole of it if `secret`, and otherwise
  // whatever has a secret's name at any depth, and any URL with a password in it.
  void append_hidden(std::string& out, JsonView value, bool secret);

  // The same for an attribute, whose name says whether it is a password.
  void append_attribute(std::string& out, std::string_view name, JsonView value, Templates templates);

  std::unordered_map<std::string, std::string> key_by_value;

 private:
  // What is known of a value from the names that lead to it.
  struct Meaning {
    bool secret = false;
    bool keyed = false;  // It configures a protocol in which a `key` or a `community` is a password.
    bool key = false;
    bool label = false;  // In a mapping that describes a key, it is the key itself.
  };

  // Remembered, since a fleet has few names.
  Meaning meaning_of(std::string_view name);
  void append(std::string& out, JsonView value, Meaning meaning, Templates templates);
  std::string reference_to(const std::string& password);

  TextMap<Meaning> meanings_;
};

}  // namespace interlock::formats
