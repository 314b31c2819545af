#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "yang/node.hpp"

namespace interlock::yang {

// Turns the secrets that config trees would otherwise show into references like "secret:vault:...", which are
// encrypted under the workspace's private .interlock/vault.key. Equal values have equal references (AES-SIV,
// RFC 5297), so trees can be compared, stored and printed without their secrets. One thread at a time, but a
// workspace may have many.
class Vault {
 public:
  explicit Vault(Path workspace) : workspace_(std::move(workspace)) {}

  static bool is_own(std::string_view reference);

  std::string keep(std::string_view value);

  // Puts a reference in place of the leaf's value.
  void conceal(Node& leaf);

  // The value behind a reference that keep() gave. Throws an `input` error if it was another vault's.
  std::string open(std::string_view reference);

 private:
  const std::string& key();

  Path workspace_;
  std::string key_;
};

}  // namespace interlock::yang
