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

// Whether `text` is encrypted with Ansible Vault.
bool is_vault(std::string_view text);

// The passwords found in a source, each under a random key that says nothing about it.
class Secrets {
 public:
  enum class Templates { hide, keep };

  // Appends `value` with a reference in place of each password: the whole of it if `secret`, and otherwise
  // whatever has a secret's name at any depth, and any URL with a password in it.
  void append_hidden(std::string& out, JsonView value, bool secret, Templates templates = Templates::hide);

  // is_secret_name, remembered, since a fleet has few names.
  bool is_secret(std::string_view name);

  std::unordered_map<std::string, std::string> key_by_value;

 private:
  std::string reference_to(const std::string& password);

  TextMap<bool> verdicts_;
};

}  // namespace interlock::formats
