#include "sfp/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace interlock::sfp {
namespace {

struct Type {
  Kind kind = Kind::unknown;
  const Frame* frame = nullptr;  // Of an object. Null if it could be any, or is the inventory's.
};

class Checker {
 public:
  explicit Checker(const Model& model) : model_(model), program_(model.program()) {}

  void check() {
    for (const Frame& frame : program_.frames) {
      for (const Frame::Attribute& attribute : frame.attributes) check_attribute(frame, attribute);
    }
    for (const Frame& frame : program_.frames) {
      for (const Action& action : frame.actions) check_action(frame, action);
      for (const Frame::Reading& reading : frame.readings) {
        scope_ = {{Kind::object, &frame}};
        attribute_type(scope_[0], reading.attribute, reading.place);
        check_call(reading.call);
      }
    }
    scope_ = {{Kind::object, &program_.top()}};
    for (const Constraint& goal : program_.goals) check_statement(goal.statement, false);
    for (const Constraint& global : program_.globals) check_statement(global.statement, false);
  }

 private:
  Type class_type(Name name, Place place) const {
    const auto found = program_.classes.find(name);
    if (found == program_.classes.end()) {
      program_.reject(place, fmt::format("there is no class `{}`", program_.spelling(name)));
    }
    return {Kind::object, found->second};
  }

  static const Frame* class_of(const Frame* frame) {
    return frame == nullptr || frame->name != kNoName ? frame : frame->base;
  }

  std::string label(const Type& type) const {
    const Frame* named = class_of(type.frame);
    return named != nullptr ? "of class " + program_.spelling(named->name) : std::string(describe(type.kind));
  }

  Type declared_type(const Frame::Attribute& attribute) const {
    if (attribute.object != nullptr) return {Kind::object, attribute.object};
    if (attribute.referent != kNoName) return class_type(attribute.referent, attribute.value.place);
    return {attribute.value.is_path() ? Kind::object : program_.values.kind(attribute.value.literal)};
  }

  // The nearest declaration that names a class, or else the nearest that says anything.
  std::optional<Type> inherited_type(const Frame* frame, Name name) const {
    std::optional<Type> type;
    for (; frame != nullptr; frame = frame->base) {
      for (const Frame::Attribute& attribute : frame->attributes) {
        if (attribute.name != name) continue;
        const Type declared = declared_type(attribute);
        if (declared.frame != nullptr) return declared;
        if (!type || type->kind == Kind::unknown) type = declared;
      }
    }
    return type;
  }

  // Whether a subclass or an object of `frame` adds the attribute.
  bool added_below(const Frame* frame, Name name) {
    const auto [entry, fresh] = added_.try_emplace({frame, name});
    if (fresh) {
      entry->second = std::ranges::any_of(program_.frames, [&](const Frame& other) {
        return other.extends(frame) &&
               std::ranges::count(other.attributes, name, &Frame::Attribute::name) != 0;
      });
    }
    return entry->second;
  }

  Type top_type(Name name, Place place) const {
    const Model::Slot* slot = model_.slot(Model::kTop, name);
    if (slot == nullptr)
      program_.reject(place, fmt::format("there is no object `{}`", program_.spelling(name)));
    if (slot->declaration != nullptr) return declared_type(*slot->declaration);
    return {Kind::object, model_.objects()[object_of(slot->value)].frame};
  }

  Type attribute_type(const Type& owner, Name name, Place place) {
    if (owner.frame == &program_.top()) return top_type(name, place);
    if (owner.kind == Kind::unknown || (owner.kind == Kind::object && owner.frame == nullptr)) return {};
    if (const std::optional<Type> type = inherited_type(owner.frame, name)) return *type;
    if (owner.frame != nullptr && added_below(owner.frame, name)) return {};
    program_.reject(place,
                    fmt::format("{}{} has no attribute `{}`", owner.frame != nullptr ? "an object " : "",
                                label(owner), program_.spelling(name)));
  }

  Type type_of(const Term& term) {
    if (!term.is_path()) return {program_.values.kind(term.literal)};
    Type type = term.slot == kUnbound ? Type{Kind::object, &program_.top()} : scope_[term.slot];
    for (const Name name : term.path) type = attribute_type(type, name, term.place);
    return type;
  }

  void match(const Type& wanted, const Term& term, bool assigning) {
    const Type found = type_of(term);
    if (wanted.kind == Kind::unknown || found.kind == Kind::unknown) return;
    const Frame* a = class_of(wanted.frame);
    const Frame* b = class_of(found.frame);
    const bool strangers = assigning && a != nullptr && b != nullptr && !a->extends(b) && !b->extends(a);
    if (wanted.kind != found.kind || strangers) {
      program_.reject(term.place, fmt::format("this is {}, but must be {}", label(found), label(wanted)));
    }
  }

  void check_attribute(const Frame& frame, const Frame::Attribute& attribute) {
    declared_type(attribute);
    if (attribute.object != nullptr) return;
    if (const auto inherited = inherited_type(frame.base, attribute.name))
      match(*inherited, attribute.value, true);
  }

  void check_call(const Call& call) {
    for (const auto& argument : call.arguments) type_of(argument.second);
  }

  void check_action(const Frame& frame, const Action& action) {
    scope_ = {{Kind::object, &frame}};
    for (const Action::Parameter& parameter : action.parameters) {
      scope_.push_back(class_type(parameter.type, parameter.place));
    }
    for (const Statement& statement : action.precondition) check_statement(statement, false);
    for (const Action::Effect& effect : action.postcondition) {
      if (effect.target.path.empty()) program_.reject(effect.target.place, "only an attribute can be set");
      match(type_of(effect.target), effect.value, true);
    }
    for (const Call& call : action.calls) check_call(call);
  }

  void check_comparison(const Statement& statement) {
    const Type left = type_of(statement.terms[0]);
    const bool equality = statement.relation == Relation::equal || statement.relation == Relation::unequal;
    if (statement.relation == Relation::has && left.kind != Kind::unknown) {
      program_.reject(statement.place, "`has` needs a list from the inventory");
    }
    for (const Term& term : std::span(statement.terms).subspan(1)) match(left, term, false);
    if (equality || statement.relation == Relation::has) return;
    for (const Term& term : statement.terms) {
      const Kind kind = type_of(term).kind;
      if (kind == Kind::boolean || kind == Kind::object)
        program_.reject(term.place, "only numbers and text have an order");
    }
  }

  // Leaves the set's name in scope.
  void enter(const Set& set) {
    if (set.anchor) match({Kind::object}, *set.anchor, false);
    scope_.push_back(set.source == Set::Source::objects ? class_type(set.type, set.place)
                                                        : Type{Kind::object});
    if (set.by) type_of(*set.by);
    for (const Statement& condition : set.where) check_statement(condition, true);
  }

  // `deniable`: the statement's being false can help what it is part of.
  void check_statement(const Statement& statement, bool deniable) {
    if (statement.is_topological() && deniable) {
      program_.reject(statement.place, "a condition on the topology cannot follow `not`, `if` or `where`");
    }
    if (!statement.terms.empty()) check_comparison(statement);
    const std::size_t outer = scope_.size();
    for (const Set& set : statement.sets) {
      if (statement.is_topological() && set.source == Set::Source::links) {
        program_.reject(set.place, "paths run between devices, not links");
      }
      scope_.resize(outer);
      enter(set);
    }
    for (const Statement& part : statement.parts) {
      check_statement(part, deniable || statement.form == Statement::Form::negation);
    }
    scope_.resize(outer);
  }

  const Model& model_;
  const Program& program_;
  std::vector<Type> scope_;
  std::map<std::pair<const Frame*, Name>, bool> added_;
};

}  // namespace

void check_types(const Model& model) { Checker(model).check(); }

std::string_view describe(Kind kind) {
  constexpr std::array<std::string_view, 5> kLabels = {"any value", "a Boolean", "a number", "text",
                                                       "an object"};
  return kLabels.at(static_cast<std::size_t>(kind));
}

}  // namespace interlock::sfp
