#include <algorithm>
#include <set>

#include "p4/check/checker.hpp"

namespace interlock::p4 {
namespace {

bool may_overload(const Decl& decl) {
  return decl.kind == Decl::Kind::method || decl.kind == Decl::Kind::function ||
         decl.kind == Decl::Kind::constructor || decl.kind == Decl::Kind::package ||
         (decl.declares_type() && decl.body != nullptr);
}

std::set<std::string_view> parameter_names(const Decl& decl) {
  std::set<std::string_view> names;
  for (const Decl* parameter : overloaded_parameters(decl)) names.insert(parameter->name);
  return names;
}

}  // namespace

Checker::Scope::Scope(Checker& checker)
    : checker_(checker), outer_(checker.context_), outer_names_(checker.names_.size()) {
  ++checker_.level_;
}

Checker::Scope::~Scope() {
  for (auto& names = checker_.names_; names.size() > outer_names_; names.pop_back()) {
    checker_.definitions_[names.back()].pop_back();
  }
  --checker_.level_;
  checker_.context_ = outer_;
}

void Checker::check_overload(const Decl& earlier, const Decl& later) const {
  if (!may_overload(earlier) || earlier.declares_type() != later.declares_type() || !may_overload(later) ||
      parameter_names(earlier) == parameter_names(later)) {
    reject(later.at, "{} is already declared, at {}", later.name, program_.source.where(earlier.at));
  }
}

void Checker::define(Decl& decl) {
  constexpr std::size_t kMaxOverloads = 100;
  std::vector<Definition>& known = definitions_[decl.name];
  std::size_t count = 0;
  for (auto earlier = known.rbegin(); earlier != known.rend() && earlier->level == level_; ++earlier) {
    check_overload(*earlier->decl, decl);
    if (++count == kMaxOverloads) reject(decl.at, "{} has more than {} overloads", decl.name, kMaxOverloads);
  }
  known.push_back({&decl, level_});
  names_.push_back(decl.name);
}

std::vector<Decl*> Checker::overloads(std::string_view name, bool global, Position at) const {
  std::vector<Decl*> found;
  if (const auto known = definitions_.find(name); known != definitions_.end()) {
    for (const auto& [decl, level] : known->second) {
      if (level == (global ? 0 : known->second.back().level)) found.push_back(decl);
    }
  }
  if (!found.empty()) return found;
  const auto kind = match_kinds_.find(name);
  if (kind == match_kinds_.end()) reject(at, "{} is not declared", name);
  return {kind->second};
}

Decl& Checker::find(std::string_view name, bool global, Position at) const {
  return *overloads(name, global, at).back();
}

void Checker::require_distinct(const std::vector<Decl*>& decls) const {
  std::multimap<std::string_view, const Decl*> seen;
  for (const Decl* decl : decls) {
    for (auto [earlier, end] = seen.equal_range(decl->name); earlier != end; ++earlier) {
      check_overload(*earlier->second, *decl);
    }
    seen.emplace(decl->name, decl);
  }
}

void Checker::annotations(Annotations& annotations) {
  std::map<std::string_view, bool> structured;
  for (Annotation& annotation : annotations) {
    const auto [earlier, fresh] = structured.emplace(annotation.name, annotation.structured);
    if (!fresh && (earlier->second || annotation.structured)) {
      reject(annotation.at, "@{} is structured, so it may be given only once", annotation.name);
    }
    if (annotation.structured) {
      structured_annotation(annotation);
    } else if (annotation.name == "name" || annotation.name == "deprecated") {
      if (annotation.values.size() != 1 || !expression(*annotation.values[0].value).is(Type::Kind::string)) {
        reject(annotation.at, "@{} takes one string", annotation.name);
      }
    } else {
      for (const Argument& argument : annotation.values) expression(*argument.value);
    }
  }
}

void Checker::structured_annotation(Annotation& annotation) {
  std::set<std::string_view> keys;
  for (const auto& [key, value, parameter, type] : annotation.values) {
    if (key.empty() != annotation.values[0].name.empty())
      reject(value->at, "give keys to all values or to none");
    if (!key.empty() && !keys.insert(key).second) reject(value->at, "the key {} is given twice", key);
    const Type& given = expression(*value);
    if (value->constant == nullptr ||
        !(given.is_number() || given.is(Type::Kind::string, Type::Kind::boolean))) {
      reject(value->at, "a structured annotation holds constant numbers, strings and Booleans");
    }
  }
}

}  // namespace interlock::p4
