#include "yang/definition.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace interlock::yang {

bool Definition::excludes(const Definition& sibling) const {
  return std::ranges::any_of(cases, [&](const Case& mine) {
    return std::ranges::any_of(sibling.cases, [&](const Case& theirs) {
      return mine.choice == theirs.choice && mine.branch != theirs.branch;
    });
  });
}

const Definition* Definition::find(std::string_view qualified_name) const {
  const std::size_t colon = qualified_name.find(':');
  const bool qualified = colon != std::string_view::npos;
  const std::string_view wanted_module = qualified ? qualified_name.substr(0, colon) : module;
  const std::string_view wanted_name = qualified_name.substr(colon + 1);
  std::vector<const Definition*> foreign;
  for (const auto& child : children) {
    if (child->name != wanted_name) continue;
    if (child->module == wanted_module) return child.get();
    if (!qualified) foreign.push_back(child.get());
  }
  if (foreign.size() > 1) {
    reject("{} is ambiguous under {}: it may be {} or {}", qualified_name, path(), foreign[0]->member_name(),
           foreign[1]->member_name());
  }
  return foreign.empty() ? nullptr : foreign.front();
}

const Definition* Definition::find_in_namespace(std::string_view child_xmlns,
                                                std::string_view child_name) const {
  for (const auto& child : children) {
    if (child->name == child_name && child->xmlns == child_xmlns) return child.get();
  }
  return nullptr;
}

std::string Definition::member_name() const {
  return parent->module == module ? std::string(name) : fmt::format("{}:{}", module, name);
}

std::string Definition::path() const {
  if (parent == nullptr) return "/";
  return fmt::format("{}/{}", parent->parent == nullptr ? "" : parent->path(), member_name());
}

}  // namespace interlock::yang
