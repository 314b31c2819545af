#pragma once

#include <map>
#include <string>
#include <unordered_set>

#include "remote/secrets.hpp"
#include "yang/vault.hpp"
#include "yang/xml_document.hpp"

namespace interlock::netconf {

// Keeps one call's secrets out of its trees. A tree is sealed when each secret in it is the vault's reference
// to its value. The driver compares, stores and prints sealed trees, and opens only what it sends to the
// device.
class Seals {
 public:
  Seals(const Path& workspace, remote::Secrets& secrets) : vault_(workspace), secrets_(secrets) {}

  // Notes the secrets that `tree` puts in ordinary leaves, so that they are known when the device shows them.
  // Call it for all trees of the store before any is sealed.
  void learn(yang::Node& tree);

  // Likewise for what a template rendered, in which secrets are plain text.
  void learn_rendered(yang::Node& edit);

  // Seals a tree of the store or a template, resolving the user's references.
  yang::Node sealed(yang::Node tree);

  // Keeps the user's references except in keys, so that the tree matches sealed ones entry for entry.
  yang::Node with_sealed_keys(yang::Node tree);

  // Seals what a device gave, where text that looks like a reference is just text.
  yang::Node concealed(yang::Node tree);

  // The edit with its values. They are masked from now on.
  yang::Node opened(yang::Node edit);

  // Masks from now on the secrets among the children of `data`, which are instances of `parent`'s.
  void hide_all(yang::Element data, const yang::Definition& parent);

 private:
  std::string value_behind(const yang::Node& leaf);
  bool is_secret(const yang::Node& leaf) const;
  void seal(yang::Node& leaf);

  yang::Vault vault_;
  remote::Secrets& secrets_;
  std::unordered_set<std::string> known_;
};

// Many devices keep only a hash of a secret. This has the reference that was sent, by the one that is shown.
using Hashes = std::map<std::string, std::string>;

// The secrets that changed from `before` to `sent` and that the device then showed in another form.
Hashes find_hashes(yang::Node before, const yang::Node& sent, const yang::Node& shown);

// `tree` with what was sent in place of each hash.
yang::Node unhashed(yang::Node tree, const Hashes& hashes);

}  // namespace interlock::netconf
