#include "netconf/seals.hpp"

#include <set>

namespace interlock::netconf {

using yang::change_values;
using yang::is_reference;
using yang::Node;

namespace {

void collect_hashes(const Node& sent, const Node& shown, const std::set<std::string>& old, Hashes& hashes) {
  for (const auto& [from, to, moved] : yang::match_children(&sent, &shown)) {
    if (from == nullptr || to == nullptr || *from == *to) continue;
    if (from->definition->secret && !old.contains(from->value) && !old.contains(to->value)) {
      hashes[to->value] = from->value;
    }
    collect_hashes(*from, *to, old, hashes);
  }
}

}  // namespace

std::string Seals::value_behind(const Node& leaf) {
  if (yang::Vault::is_own(leaf.value)) return vault_.open(leaf.value);
  return yang::make_leaf(*leaf.definition, secrets_.resolve(leaf.value), yang::Origin::user).value;
}

bool Seals::is_secret(const Node& leaf) const {
  return leaf.definition->secret || (!known_.empty() && known_.contains(leaf.value));
}

void Seals::seal(Node& leaf) {
  if (yang::Vault::is_own(leaf.value)) return;
  if (is_reference(leaf.value)) {
    leaf.value = vault_.keep(value_behind(leaf));
  } else if (is_secret(leaf)) {
    vault_.conceal(leaf);
  }
}

void Seals::learn(Node& tree) {
  change_values(tree, [&](const Node& leaf) {
    if (!leaf.definition->secret && is_reference(leaf.value)) known_.insert(value_behind(leaf));
  });
}

void Seals::learn_rendered(Node& edit) {
  learn(edit);
  change_values(edit, [&](const Node& leaf) {
    const bool ordinary = !leaf.definition->secret && !leaf.definition->is_key();
    if (ordinary && secrets_.mask(leaf.value) != leaf.value) known_.insert(leaf.value);
  });
}

Node Seals::sealed(Node tree) {
  change_values(tree, [&](Node& leaf) { seal(leaf); });
  return tree;
}

Node Seals::with_sealed_keys(Node tree) {
  change_values(tree, [&](Node& leaf) {
    if (leaf.definition->is_key() || leaf.definition->repeats() || !is_reference(leaf.value)) seal(leaf);
  });
  return tree;
}

Node Seals::concealed(Node tree) {
  change_values(tree, [&](Node& leaf) {
    if (is_secret(leaf) || is_reference(leaf.value)) vault_.conceal(leaf);
  });
  return tree;
}

Node Seals::opened(Node edit) {
  change_values(edit, [&](Node& leaf) {
    if (!is_reference(leaf.value)) return;
    leaf.value = value_behind(leaf);
    secrets_.hide(leaf.value);
  });
  return edit;
}

void Seals::hide_all(yang::Element data, const yang::Definition& parent) {
  for (yang::Element child = data.first_child(); child; child = child.next_sibling()) {
    const yang::Definition* definition = parent.find_in_namespace(child.xmlns(), child.name());
    if (definition == nullptr) continue;
    if (definition->secret || known_.contains(child.text())) secrets_.hide(child.content());
    hide_all(child, *definition);
  }
}

Hashes find_hashes(Node before, const Node& sent, const Node& shown) {
  std::set<std::string> old;
  change_values(before, [&](const Node& leaf) {
    if (leaf.definition->secret) old.insert(leaf.value);
  });
  Hashes hashes;
  collect_hashes(sent, shown, old, hashes);
  return hashes;
}

Node unhashed(Node tree, const Hashes& hashes) {
  if (hashes.empty()) return tree;
  change_values(tree, [&](Node& leaf) {
    if (const auto found = hashes.find(leaf.value); found != hashes.end()) leaf.value = found->second;
  });
  return tree;
}

}  // namespace interlock::netconf
