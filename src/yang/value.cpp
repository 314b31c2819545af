#include "yang/value.hpp"

#include <libyang/libyang.h>
#include <libyang/plugins_types.h>

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "base/error.hpp"

namespace interlock::yang {
namespace {

// A value as its type's plugin in libyang holds it.
class TypedValue {
 public:
  TypedValue(const Definition& definition, std::string_view text, std::span<const Prefix> prefixes)
      : context_(definition.compiled->module->ctx),
        type_(reinterpret_cast<const lysc_node_leaf*>(definition.compiled)->type) {
    // libyang keeps an array's length just before its first element.
    std::vector<lysc_prefix> resolved(prefixes.empty() ? 0 : 1);
    for (const auto& [prefix, xmlns] : prefixes) {
      const lys_module* module = ly_ctx_get_module_latest_ns(context_, xmlns);
      if (module != nullptr) resolved.push_back({const_cast<char*>(prefix), module});
    }
    lysc_prefix* array = prefixes.empty() ? nullptr : resolved.data() + 1;
    const LY_ARRAY_COUNT_TYPE count = resolved.size() - 1;
    if (array != nullptr) std::memcpy(reinterpret_cast<char*>(array) - sizeof count, &count, sizeof count);

    const std::string terminated(text);
    ly_err_item* error = nullptr;
    const LY_ERR result =
        type_->plugin->store(context_, type_, terminated.c_str(), text.size(), 0,
                             array == nullptr ? LY_VALUE_JSON : LY_VALUE_SCHEMA_RESOLVED, array,
                             LYD_HINT_DATA, definition.compiled, &value_, nullptr, &error);
    valid_ = result == LY_SUCCESS || result == LY_EINCOMPLETE;
    if (error != nullptr) fault_ = error->msg;
    ly_err_free(error);
    if (!valid_) ly_err_clean(context_, nullptr);
  }
  TypedValue(const TypedValue&) = delete;
  TypedValue& operator=(const TypedValue&) = delete;
  ~TypedValue() {
    if (valid_) type_->plugin->free(context_, &value_);
  }

  bool valid() const { return valid_; }
  const std::string& fault() const { return fault_; }

  std::string print(LY_VALUE_FORMAT format, ly_set* modules = nullptr) const {
    ly_bool allocated = 0;
    const void* printed =
        value_.realtype->plugin->print(context_, &value_, format, modules, &allocated, nullptr);
    std::string text = printed == nullptr ? "" : static_cast<const char*>(printed);
    if (allocated != 0) std::free(const_cast<void*>(printed));
    return text;
  }

  Node::Form form() const {
    const lyd_value* value = &value_;
    while (value->realtype->basetype == LY_TYPE_UNION) value = &value->subvalue->value;
    switch (value->realtype->basetype) {
      case LY_TYPE_INT8:
      case LY_TYPE_INT16:
      case LY_TYPE_INT32:
      case LY_TYPE_UINT8:
      case LY_TYPE_UINT16:
      case LY_TYPE_UINT32:
        return Node::Form::number;
      case LY_TYPE_BOOL:
        return Node::Form::boolean;
      case LY_TYPE_EMPTY:
        return Node::Form::empty;
      default:
        return Node::Form::text;
    }
  }

 private:
  ly_ctx* context_;
  const lysc_type* type_;
  lyd_value value_{};
  bool valid_ = false;
  std::string fault_ = "the value does not fit its type";
};

bool xml_can_carry(std::string_view text) {
  return std::ranges::none_of(text,
                              [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; });
}

void drop_repeats(std::vector<Node>& siblings, Origin origin) {
  std::unordered_set<std::string> ordered_keys;
  std::size_t kept = 0;
  for (Node& node : siblings) {
    const Definition& definition = *node.definition;
    const bool follows = kept > 0 && !precedes(siblings[kept - 1], node);
    if (!follows) ordered_keys.clear();
    if (definition.user_ordered ? ordered_keys.insert(node.value).second : !follows) {
      if (&node != &siblings[kept]) siblings[kept] = std::move(node);
      ++kept;
    } else if (origin == Origin::user) {
      const bool shown = definition.repeats() && !definition.secret &&
                         (node.children.empty() || !node.children[0].definition->secret);
      reject("{} is given twice{}", definition.path(),
             shown ? fmt::format(" for {}", node.value.c_str()) : "");
    }
  }
  siblings.resize(kept);
}

void check_cases(const Node& node) {
  std::vector<const Definition*> chosen;
  for (const Node& child : node.children) {
    const Definition* definition = child.definition;
    if (definition->cases.empty() || child.removes() || (!chosen.empty() && chosen.back() == definition))
      continue;
    for (const Definition* other : chosen) {
      if (!definition->excludes(*other)) continue;
      reject("{} and {} are different cases of one choice", other->path(), definition->name);
    }
    chosen.push_back(definition);
  }
}

}  // namespace

std::string_view without_margins(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

Node make_leaf(const Definition& definition, std::string_view text, Origin origin,
               std::span<const Prefix> prefixes) {
  if (origin == Origin::user && !xml_can_carry(text)) {
    reject("{}: YANG allows no control characters in a value", definition.path());
  }
  if (origin == Origin::store || (origin == Origin::user && is_reference(text))) {
    return {.definition = &definition, .value = std::string(text)};
  }
  const TypedValue value(definition, text, prefixes);
  if (value.valid())
    return {.definition = &definition, .value = value.print(LY_VALUE_JSON), .form = value.form()};
  if (const auto inner = without_margins(text); inner != text)
    return make_leaf(definition, inner, origin, prefixes);
  // People also write module names as prefixes in XML, without declaring them.
  if (!prefixes.empty()) return make_leaf(definition, text, origin);
  if (origin == Origin::device) return {.definition = &definition, .value = std::string(text)};
  reject("{}: {}", definition.path(), definition.secret ? "the secret does not fit its type" : value.fault());
}

std::string xml_value(const Definition& definition, const std::string& value, std::vector<Prefix>& prefixes) {
  if (!definition.prefixed) return value;
  const TypedValue typed(definition, value, {});
  if (!typed.valid()) return value;
  ly_set modules{};
  std::string text = typed.print(LY_VALUE_XML, &modules);
  for (const void* member : std::span(modules.objs, modules.count)) {
    const auto& module = *static_cast<const lys_module*>(member);
    const auto same = [&](const Prefix& known) { return std::strcmp(known.prefix, module.prefix) == 0; };
    if (std::ranges::none_of(prefixes, same)) prefixes.push_back({module.prefix, module.ns});
  }
  ly_set_erase(&modules, nullptr);
  return text;
}

void finish_reading(Node& node, Origin origin) {
  const Definition& definition = *node.definition;
  std::erase_if(node.children, [](const Node& child) {
    return child.definition->kind == Definition::Kind::container && child.children.empty() &&
           child.operation == Node::Operation::merge;
  });
  node.arrange();
  if (origin != Origin::store) drop_repeats(node.children, origin);
  for (std::size_t i = 0; i < definition.keys; ++i) {
    if (i < node.children.size() && node.children[i].definition->order == i) continue;
    reject("an entry of {} lacks its key {}", definition.path(), definition.children[i]->name);
  }
  if (origin == Origin::user) check_cases(node);
}

}  // namespace interlock::yang
