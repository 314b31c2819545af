#include "tree/compiled.hpp"

#include <libxml/xmlerror.h>
#include <libxml/xmlregexp.h>
#include <libyang/libyang.h>
#include <libyang/plugins_exts.h>

#include <algorithm>
#include <span>

#include "base/error.hpp"

namespace interlock::tree {
namespace {

template <typename T>
std::span<T> items(T* array) {
  return {array, static_cast<std::size_t>(LY_ARRAY_COUNT(array))};
}

const lysc_type* type_of(const Shape& shape) {
  const lysc_node* node = shape.definition->compiled;
  if (node == nullptr || (node->nodetype & LYD_NODE_TERM) == 0) return nullptr;
  return reinterpret_cast<const lysc_node_leaf*>(node)->type;
}

const lysc_type* real_type_of(const Shape& shape) {
  const lysc_type* type = type_of(shape);
  if (type == nullptr || type->basetype != LY_TYPE_LEAFREF) return type;
  return reinterpret_cast<const lysc_type_leafref*>(type)->realtype;
}

bool is_whole_number(const Shape& shape) {
  const lysc_type* type = real_type_of(shape);
  return type != nullptr && ((type->basetype >= LY_TYPE_UINT8 && type->basetype <= LY_TYPE_UINT64) ||
                             (type->basetype >= LY_TYPE_INT8 && type->basetype <= LY_TYPE_INT64));
}

xpath::Expression expression_of(const Shape& shape, std::string text, const lysc_prefix* prefixes) {
  auto modules = std::make_shared<std::map<std::string, std::string, std::less<>>>();
  for (const lysc_prefix& known : items(prefixes)) {
    if (known.prefix != nullptr) modules->emplace(known.prefix, known.mod->name);
  }
  return {std::move(text), shape.definition->path(), std::move(modules)};
}

// The conditions on a node, and on the cases and choices between it and its parent.
std::vector<Condition> whens_of(const Shape& shape, const lysc_node* node) {
  std::vector<Condition> whens;
  const lysc_node* const governed = node;
  do {
    for (const lysc_when* when : items(lysc_node_when(node))) {
      whens.push_back(
          {expression_of(shape, lyxp_get_expr(when->cond), when->prefixes), "", when->context != governed});
    }
    node = node->parent;
  } while (node != nullptr && (node->nodetype & (LYS_CHOICE | LYS_CASE)) != 0);
  return whens;
}

// Turns "a/b/c" into "a/b[c = current()]/c[. = current()]", which needs no scan where c is the key of b.
void refer(const Shape& shape, Rules& rules, const std::string& path, const lysc_prefix* prefixes) {
  rules.target_path = path;
  const std::size_t slash = path.rfind('/');
  std::string narrowed = path;
  if (slash != std::string::npos && slash > 0 && path[slash - 1] != '.' &&
      path.find(']', slash) == std::string::npos) {
    narrowed.insert(slash, fmt::format("[{} = current()]", path.substr(slash + 1)));
  }
  rules.target.push_back(expression_of(shape, narrowed + "[. = current()]", prefixes));
}

void read_value_rules(Shape& shape, Rules& rules) {
  const lysc_node& node = *shape.definition->compiled;
  const lysc_type& type = *type_of(shape);
  if (type.basetype == LY_TYPE_LEAFREF) {
    const auto& leafref = reinterpret_cast<const lysc_type_leafref&>(type);
    refer(shape, rules, lyxp_get_expr(leafref.path), leafref.prefixes);
    rules.requires_target = leafref.require_instance != 0;
  }
  for (const lysc_ext_instance& use : items(type.exts)) {
    if (std::string_view(use.def->name) != "reference") continue;
    refer(shape, rules, use.argument, nullptr);
    rules.requires_target = true;
  }
  if (shape.definition->default_value) shape.defaults = {*shape.definition->default_value};
  if (node.nodetype != LYS_LEAFLIST) return;
  const auto& list = reinterpret_cast<const lysc_node_leaflist&>(node);
  for (const lyd_value* value : items(list.dflts))
    shape.defaults.emplace_back(lyd_value_get_canonical(node.module->ctx, value));
  rules.fewest = list.min;
  if (list.max != UINT32_MAX) rules.most = list.max;
  shape.numeric = is_whole_number(shape);
}

std::vector<const Shape*> way_to(const Shape& from, const lysc_node* leaf) {
  if (leaf == from.definition->compiled) return {};
  std::vector<const Shape*> way = way_to(from, lysc_data_parent(leaf));
  way.push_back((way.empty() ? from : *way.back()).find(leaf->module->name, leaf->name));
  return way;
}

void read_list_rules(Shape& shape, Rules& rules) {
  const auto& list = *reinterpret_cast<const lysc_node_list*>(shape.definition->compiled);
  rules.fewest = list.min;
  if (list.max != UINT32_MAX) rules.most = list.max;
  shape.numeric = shape.keys == 0 || (shape.keys == 1 && is_whole_number(*shape.children[0]));
  for (lysc_node_leaf** unique : items(list.uniques)) {
    auto& ways = rules.uniques.emplace_back();
    for (const lysc_node_leaf* leaf : items(unique)) ways.push_back(way_to(shape, &leaf->node));
  }
}

void read_choices(const Shape& shape, Rules& rules) {
  for (const auto& child : shape.children) {
    const auto& cases = child->definition->cases;
    for (auto at = cases.begin(); at != cases.end(); ++at) {
      const auto* choice = static_cast<const lysc_node_choice*>(at->choice);
      if (choice->dflt == at->branch) child->default_cases.push_back(at->branch);
      if ((choice->flags & LYS_MAND_TRUE) == 0 || !child->config ||
          std::ranges::count(rules.mandatory_choices, at->choice, &Rules::Choice::identity) > 0) {
        continue;
      }
      rules.mandatory_choices.push_back(
          {choice, choice->name, {cases.begin(), at}, whens_of(shape, &choice->node)});
    }
  }
}

const lys_module* module_of_identity(const Shape& leaf, std::string_view identity) {
  if (leaf.definition->compiled == nullptr) return nullptr;
  const std::string module(identity.substr(0, identity.find(':')));
  return ly_ctx_get_module_latest(leaf.definition->compiled->module->ctx, module.c_str());
}

bool descends_to(const lysc_ident& base, std::string_view identity) {
  return std::ranges::any_of(items(base.derived), [&](const lysc_ident* derived) {
    return identity == fmt::format("{}:{}", derived->module->name, derived->name) ||
           descends_to(*derived, identity);
  });
}

}  // namespace

void read_compiled(Shape& shape) {
  const lysc_node* node = shape.definition->compiled;
  if (node == nullptr) return;
  Rules rules;
  if (type_of(shape) != nullptr) read_value_rules(shape, rules);
  if (node->nodetype == LYS_LIST) read_list_rules(shape, rules);
  read_choices(shape, rules);
  rules.mandatory = shape.has_value() && !shape.repeats && (node->flags & LYS_MAND_TRUE) != 0;
  rules.whens = whens_of(shape, node);
  for (const lysc_must& must : items(lysc_node_musts(node))) {
    rules.musts.push_back({expression_of(shape, lyxp_get_expr(must.cond), must.prefixes),
                           must.emsg != nullptr ? must.emsg : ""});
  }
  for (const lysc_ext_instance& use : items(node->exts)) {
    if (std::string_view(use.def->name) == "servicepoint") shape.servicepoint = use.argument;
  }
  if (rules.mandatory || rules.fewest > 0 || rules.most != SIZE_MAX || !rules.musts.empty() ||
      !rules.whens.empty() || !rules.target.empty() || !rules.uniques.empty() ||
      !rules.mandatory_choices.empty()) {
    shape.rules = std::make_unique<Rules>(std::move(rules));
  }
}

std::string_view prefix_of(const yang::Definition& definition) {
  return definition.compiled == nullptr ? "" : definition.compiled->module->prefix;
}

bool names_identity(const Shape& leaf, std::string_view identity, std::string_view base) {
  if (identity == base) return true;
  const std::size_t colon = base.find(':');
  if (identity.substr(identity.find(':') + 1) != base.substr(colon + 1)) return false;
  const lys_module* module = module_of_identity(leaf, identity);
  return module != nullptr && (colon == std::string_view::npos || base.substr(0, colon) == module->prefix);
}

bool is_derived(const Shape& leaf, std::string_view identity, std::string_view base) {
  const lys_module* own = module_of_identity(leaf, identity);
  if (own == nullptr) return false;
  const std::string_view name = base.substr(base.find(':') + 1);
  std::uint32_t index = 0;
  while (const lys_module* module = ly_ctx_get_module_iter(own->ctx, &index)) {
    for (const lysc_ident& candidate : items(module->identities)) {
      if (candidate.name == name && names_identity(leaf, fmt::format("{}:{}", module->name, name), base) &&
          descends_to(candidate, identity)) {
        return true;
      }
    }
  }
  return false;
}

std::optional<int> enum_number(const Shape& leaf, std::string_view value) {
  const lysc_type* type = real_type_of(leaf);
  if (type == nullptr || type->basetype != LY_TYPE_ENUM) return std::nullopt;
  for (const auto& item : items(reinterpret_cast<const lysc_type_enum*>(type)->enums)) {
    if (item.name == value) return item.value;
  }
  return std::nullopt;
}

bool matches_pattern(const std::string& text, const std::string& pattern) {
  // libxml2 prints its faults unless the thread has a handler. The first is the cause.
  std::string fault;
  xmlSetStructuredErrorFunc(&fault, [](void* first, xmlError* error) {
    auto& text = *static_cast<std::string*>(first);
    if (text.empty() && error->str1 != nullptr) text = error->str1;
  });
  const std::unique_ptr<xmlRegexp, void (*)(xmlRegexp*)> compiled(
      xmlRegexpCompile(reinterpret_cast<const xmlChar*>(pattern.c_str())), xmlRegFreeRegexp);
  const int matched =
      compiled ? xmlRegexpExec(compiled.get(), reinterpret_cast<const xmlChar*>(text.c_str())) : 0;
  xmlSetStructuredErrorFunc(nullptr, nullptr);
  if (!compiled) reject("\"{}\" is not a regular expression: {}", pattern, fault);
  if (matched < 0) reject("the regular expression \"{}\" is too ambiguous to be matched", pattern);
  return matched == 1;
}

}  // namespace interlock::tree
