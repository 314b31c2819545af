// The part of an InventoryWorld that reads records in each of their versions.

#include <algorithm>

#include "rules/inventory_world.hpp"
#include "sfp/model.hpp"

namespace interlock::rules {
namespace {

constexpr std::size_t kBefore = 0;
constexpr std::size_t kAfter = 1;

bool alike(const Record* a, const Record* b) {
  return a == b || (a != nullptr && b != nullptr && a->attributes == b->attributes);
}

}  // namespace

InventoryWorld::Staging& InventoryWorld::touch(Object object, const Record* before, const Record* after) {
  std::uint32_t& index = entries_[object].staging;
  if (index == kNowhere) {
    index = stagings_.size();
    stagings_.push_back({{before, after}});
    touched_.push_back(object);
    if (!alike(before, after)) note_move(object, before, after);
  }
  return stagings_[index];
}

void InventoryWorld::note_move(Object object, const Record* before, const Record* after) {
  moved_.push_back(object);
  restructures_ = restructures_ || before == nullptr || after == nullptr;
  if (restructures_) return;
  // Both are in the order of their names.
  auto old = before->attributes.begin();
  for (auto now = after->attributes.begin();
       old != before->attributes.end() || now != after->attributes.end();) {
    const bool has_old = old != before->attributes.end();
    const bool has_now = now != after->attributes.end();
    if (has_old && has_now && old->quoted_name == now->quoted_name) {
      if (old->value != now->value) moved_attributes_.insert(old->name());
      ++old;
      ++now;
    } else {
      auto& lone = !has_now || (has_old && old->name() < now->name()) ? old : now;
      moved_attributes_.insert(lone->name());
      ++lone;
    }
  }
}

void InventoryWorld::stage(const network::Draft& before, const network::Draft& after,
                           std::span<const network::Doubt> doubts) {
  for (const Object each : touched_) entries_[each].staging = kNowhere;
  touched_.clear();
  moved_.clear();
  stagings_.clear();
  readings_.clear();
  moved_attributes_.clear();
  samples.clear();
  formula_ = {};
  is_moving_ = {false};
  restructures_ = committed_only = false;

  for (const Subject subject : {Subject::device, Subject::link}) {
    for (const network::Draft* draft : {&before, &after}) {
      for (const auto& write : draft->writes(subject)) {
        const Object each = object(subject, write.first);
        const Record* from = before.find(subject, write.first);
        const Record* to = after.find(subject, write.first);
        if (!alike(from, to) || !alike(to, committed(each))) touch(each, from, to);
      }
    }
  }
  for (const auto& [subject, key, state] : moved_.empty() ? doubts.first(0) : doubts) {
    touch(object(subject, key), before.find(subject, key), after.find(subject, key))
        .versions.push_back(state);
  }
}

InventoryWorld::Staging* InventoryWorld::staging(Object object) {
  const std::uint32_t index = entries_[object].staging;
  return committed_only || index == kNowhere ? nullptr : &stagings_[index];
}

bool InventoryWorld::is_moved(Object object) const {
  const std::uint32_t index = entries_[object].staging;
  return index != kNowhere && !alike(stagings_[index].versions[kBefore], stagings_[index].versions[kAfter]);
}

bool InventoryWorld::moves_any(std::span<const sfp::Name> attributes) const {
  return restructures_ || std::ranges::any_of(attributes, [&](sfp::Name name) {
           return moved_attributes_.contains(program_.spelling(name));
         });
}

template <typename Of>
sfp::Reading InventoryWorld::across_versions(Staging& staging, const Of& value_of) {
  std::vector<Value> values;
  values.reserve(staging.versions.size());
  for (const Record* version : staging.versions) values.push_back(value_of(version));
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return {values[0]};

  const bool moving = values[kBefore] != values[kAfter];
  if (!moving) values.erase(values.begin());
  sfp::Variable& variable = moving ? staging.moving : staging.resting;
  if (variable == sfp::kFixed) {
    variable = formula_.add_variable(values.size());
    is_moving_.push_back(moving);
  }
  return {Value::undefined, variable, readings_.emplace_back(std::move(values))};
}

Value InventoryWorld::value_in(const Record* record, Object object, sfp::Name attribute) {
  if (record == nullptr) return Value::undefined;
  return sfp::stored_value(program_.values, record->attributes, program_.spelling(attribute),
                           entries_[object].key);
}

Value InventoryWorld::committed_value(Object object, sfp::Name attribute) {
  if (columns_.size() <= attribute) columns_.resize(attribute + 1);
  std::vector<Value>& column = columns_[attribute];
  if (column.size() <= object) column.resize(entries_.size());
  if (column[object] == Value::undefined) column[object] = value_in(committed(object), object, attribute);
  if (attributes_read != nullptr) (*attributes_read)[attribute] |= column[object] != Value::null;
  return column[object];
}

sfp::Reading InventoryWorld::read(Object owner, sfp::Name attribute) {
  if (owner == 0) {
    const Object device = object(Subject::device, program_.spelling(attribute));
    const auto named = [&](const Record* record) {
      return record != nullptr ? sfp::value_of(device) : Value::undefined;
    };
    if (attributes_read != nullptr) (*attributes_read)[attribute] |= committed(device) != nullptr;
    Staging* staged = staging(device);
    return staged != nullptr ? across_versions(*staged, named) : sfp::Reading{named(committed(device))};
  }
  if (is_link(owner) && (attribute == a_end_ || attribute == z_end_)) {
    return {sfp::value_of(entries_[owner].joins[attribute == a_end_ ? 0 : 1])};
  }
  Staging* staged = staging(owner);
  if (staged == nullptr) return {committed_value(owner, attribute)};
  // A version in which it does not exist borrows another's attributes, since exists() covers that case.
  const auto real =
      std::ranges::find_if(staged->versions, [](const Record* record) { return record != nullptr; });
  const Record* stand_in = real != staged->versions.end() ? *real : nullptr;
  return across_versions(*staged, [&](const Record* record) {
    return value_in(record != nullptr ? record : stand_in, owner, attribute);
  });
}

sfp::Node InventoryWorld::exists(Object object) {
  Staging* staged = staging(object);
  if (staged == nullptr) return sfp::constant(committed(object) != nullptr);
  const sfp::Reading reading = across_versions(
      *staged, [](const Record* record) { return record != nullptr ? Value::yes : Value::no; });
  sfp::Node present = sfp::constant(reading.value != Value::no);
  for (std::size_t version = 0; version < reading.values.size(); ++version) {
    if (reading.values[version] == Value::yes) continue;
    present = formula_.both(present, formula_.denial_of(formula_.first_fact(reading.variable) + version));
  }
  return present;
}

bool InventoryWorld::holds(sfp::Node node, View view) const {
  return formula_.evaluate(node, [&](sfp::Node atom) {
    const sfp::Variable variable = formula_.variable_of(sfp::fact_of(atom));
    const std::size_t version = sfp::fact_of(atom) - formula_.first_fact(variable);
    const bool moving = is_moving_[variable];
    const bool certain = moving && formula_.facts(variable).size() == 2;
    const bool possible = !moving || version == (view.after ? kAfter : kBefore) || version > kAfter;
    if (possible && !certain) return view.at_best;
    return possible != sfp::is_denial(atom);
  });
}

bool InventoryWorld::reads_move(sfp::Node node) const {
  bool found = false;
  formula_.for_each_atom(
      node, [&](sfp::Node atom) { found = found || is_moving_[formula_.variable_of(sfp::fact_of(atom))]; });
  return found;
}

}  // namespace interlock::rules
