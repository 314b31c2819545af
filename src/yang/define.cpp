#include "yang/define.hpp"

#include <libyang/libyang.h>
#include <libyang/plugins_exts.h>
#include <libyang/plugins_types.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

namespace interlock::yang {
namespace {

template <typename T>
std::span<T> sized(T* array) {
  return {array, static_cast<std::size_t>(LY_ARRAY_COUNT(array))};
}

// Whether `test` holds for any of the built-in types that a value of `type` may have.
bool any_base_type(const lysc_type* type, bool (*test)(const lysc_type&)) {
  if (type->basetype == LY_TYPE_LEAFREF) {
    return any_base_type(reinterpret_cast<const lysc_type_leafref*>(type)->realtype, test);
  }
  if (type->basetype != LY_TYPE_UNION) return test(*type);
  return std::ranges::any_of(sized(reinterpret_cast<const lysc_type_union*>(type)->types),
                             [&](const lysc_type* member) { return any_base_type(member, test); });
}

bool names_modules(const lysc_type& type) {
  const std::string_view plugin = type.plugin->id;
  return type.basetype == LY_TYPE_IDENT || plugin.find("instance-identifier") != std::string_view::npos ||
         plugin.find("xpath") != std::string_view::npos;
}

bool is_free_text(const lysc_type& type) {
  return type.basetype == LY_TYPE_STRING || type.basetype == LY_TYPE_BINARY;
}

std::string letters_of(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (std::isalpha(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

// Few modules mark their secrets, so names decide as well.
bool holds_secret(const Definition& leaf) {
  static constexpr auto kEndings = std::to_array<std::string_view>({"password",
                                                                    "passwordhashed",
                                                                    "passwd",
                                                                    "passphrase",
                                                                    "secret",
                                                                    "secretkey",
                                                                    "secretkeyhashed",
                                                                    "psk",
                                                                    "sharedkey",
                                                                    "privatekey",
                                                                    "symmetrickey",
                                                                    "authkey",
                                                                    "authenticationkey",
                                                                    "privacykey",
                                                                    "encryptionkey",
                                                                    "keystring",
                                                                    "communitystring",
                                                                    "communityname",
                                                                    "apikey",
                                                                    "token"});
  const auto sounds_secret = [](const std::string& letters) {
    return letters == "key" ||
           std::ranges::any_of(kEndings, [&](std::string_view ending) { return letters.ends_with(ending); });
  };
  const bool marked = std::ranges::any_of(sized(leaf.compiled->exts), [&](const lysc_ext_instance& use) {
    const std::string_view extension = use.def->name;
    // Lists under a node marked default-deny-all inherit the mark, and their contents are mostly not secret.
    const bool inherited = leaf.parent->compiled != nullptr &&
                           std::ranges::any_of(sized(leaf.parent->compiled->exts),
                                               [&](const auto& above) { return above.def == use.def; });
    return extension == "password" || (extension == "default-deny-all" && !inherited);
  });
  const std::string name = letters_of(leaf.name);
  const std::string above = letters_of(leaf.parent->name);
  const bool community = name == "community" || (name == "name" && above.starts_with("community"));
  if (community) return leaf.path().find("snmp") != std::string::npos;
  return marked || (!leaf.is_key() && (sounds_secret(name) || sounds_secret(above)));
}

Definition::Kind kind_of(const lysc_node& node) {
  using enum Definition::Kind;
  switch (node.nodetype) {
    case LYS_CONTAINER:
      return (node.flags & LYS_PRESENCE) != 0 ? presence : container;
    case LYS_LIST:
      return list;
    case LYS_LEAF:
      return leaf;
    case LYS_LEAFLIST:
      return leaf_list;
    default:
      return any;
  }
}

void define_value(Definition& definition) {
  // A leaf-list has its type where a leaf has.
  const auto& leaf = *reinterpret_cast<const lysc_node_leaf*>(definition.compiled);
  definition.prefixed = any_base_type(leaf.type, names_modules);
  definition.secret =
      !definition.prefixed && any_base_type(leaf.type, is_free_text) && holds_secret(definition);
  if (definition.kind == Definition::Kind::leaf && leaf.dflt != nullptr) {
    definition.default_value = lyd_value_get_canonical(leaf.module->ctx, leaf.dflt);
  }
}

void define_children(Definition& parent, const lysc_node* first, const std::vector<Definition::Case>& cases) {
  for (const lysc_node* node = first; node != nullptr; node = node->next) {
    if ((node->nodetype & (LYS_CHOICE | LYS_CASE)) != 0) {
      std::vector<Definition::Case> deeper = cases;
      if (node->nodetype == LYS_CASE) deeper.push_back({node->parent, node});
      define_children(parent, lysc_node_child(node), deeper);
      continue;
    }
    if (lysc_is_key(node)) ++parent.keys;
    Definition& definition = *parent.children.emplace_back(std::make_unique<Definition>(Definition{
        .kind = kind_of(*node),
        .name = node->name,
        .module = node->module->name,
        .xmlns = node->module->ns,
        .compiled = node,
        .parent = &parent,
        .order = parent.children.size(),
        .cases = cases,
        .config = (node->flags & LYS_CONFIG_R) == 0,
        .user_ordered = lysc_is_userordered(node) != 0,
    }));
    if ((node->nodetype & LYD_NODE_TERM) != 0) define_value(definition);
    define_children(definition, lysc_node_child(node), {});
  }
}

}  // namespace

void define_all(Definition& root, const ly_ctx& context) {
  std::uint32_t index = 0;
  while (const lys_module* module = ly_ctx_get_module_iter(&context, &index)) {
    if (module->compiled != nullptr) define_children(root, module->compiled->data, {});
  }
}

}  // namespace interlock::yang
