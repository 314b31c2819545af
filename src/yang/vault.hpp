#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "yang/node.hpp"

namespace interlock::yang {

// Holds the secrets that config trees would otherwise show, in private files under .interlock/vault/. Equal
// values have equal references, so trees can be compared and printed without their secrets, and a reference
// tells nothing to anyone who cannot read that folder. One thread at a time, but a workspace may have many.
class Vault {
 public:
  explicit Vault(Path workspace) : workspace_(std::move(workspace)) {}

  // Returns a `secret:file:` reference.
  std::string keep(std::string_view value);

  // Puts a reference in place of the leaf's value.
  void conceal(Node& leaf);

  // The value behind a reference that keep() gave, and nothing for any other text.
  std::optional<std::string> open(std::string_view reference) const;

 private:
  Path workspace_;
  std::string key_;
};

}  // namespace interlock::yang
