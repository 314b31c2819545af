#include "sfp/model.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "sfp/check.hpp"
#include "sfp/statement_parser.hpp"

namespace interlock::sfp {
namespace {

constexpr std::size_t kMaxObjects = 4'000'000;

// The members of a frame and its bases that nothing overrides, those of the bases first.
template <typename Member>
std::vector<const Member*> inherited(const Frame* frame, std::vector<Member> Frame::* list,
                                     Name Member::* name) {
  if (frame == nullptr) return {};
  std::vector<const Member*> members = inherited(frame->base, list, name);
  for (const Member& member : frame->*list) {
    const auto same = std::ranges::find(members, member.*name, name);
    (same == members.end() ? members.emplace_back() : *same) = &member;
  }
  return members;
}

}  // namespace

Value stored_value(Values& values, const network::Attributes& attributes, std::string_view attribute,
                   std::string_view own_name) {
  const std::string_view json = attributes.find(attribute).value_or("null");
  if (json != "null") return values.from_json(json);
  if (attribute == "drained") return Value::no;
  return attribute == "name" ? values.from_text(own_name) : Value::null;
}

Model::Model(Program& program, const Site* site) : program_(&program) {
  objects_.push_back({"", &program.top()});
  add_declared();
  if (site != nullptr) add_site(*site);
  resolve_references();
  if (site == nullptr) find_devices();
  check_types(*this);
  take_stored_values();
}

Object Model::add(std::string name, const Frame* frame, Object parent, int depth) {
  const Object object = objects_.size();
  objects_.push_back({std::move(name), frame, parent});
  for (const Frame* type = frame; type != nullptr; type = type->base) {
    if (type->name != kNoName) instances_[type->name].push_back(object);
  }
  inherit(object, frame);
  for (std::size_t i = 0; i < objects_[object].slots.size(); ++i) {
    const Frame::Attribute& declared = *objects_[object].slots[i].declaration;
    if (declared.object == nullptr) continue;
    if (objects_.size() > kMaxObjects || depth > kMaxNesting)
      program_->reject(declared.place, "too many objects");
    const Object inner = add(objects_[object].name + "." + program_->spelling(declared.name), declared.object,
                             object, depth + 1);
    objects_[object].slots[i].value = value_of(inner);
  }
  return object;
}

void Model::inherit(Object object, const Frame* frame) {
  for (const Frame::Attribute* attribute : inherited(frame, &Frame::attributes, &Frame::Attribute::name)) {
    objects_[object].slots.push_back({attribute->name, attribute->value.literal, attribute});
  }
}

void Model::add_top_slot(Slot slot) {
  top_slots_.resize(program_->name_count());
  objects_[kTop].slots.push_back(slot);
  top_slots_[slot.name] = objects_[kTop].slots.size();
}

void Model::add_declared() {
  for (const Frame::Attribute& declared : program_->top().attributes) {
    const std::string& name = program_->spelling(declared.name);
    if (slot(kTop, declared.name) != nullptr) {
      program_->reject(declared.place, fmt::format("`{}` is declared already", name));
    }
    const bool object = declared.object != nullptr;
    add_top_slot({declared.name,
                  object ? value_of(add(name, declared.object, kTop, 0)) : declared.value.literal,
                  &declared});
  }
}

void Model::add_site(const Site& site) {
  std::vector<bool> used(program_->bindings.size());
  for (const Site::Device& device : site.devices) {
    const Frame* frame = nullptr;
    for (std::size_t i = 0; i < used.size(); ++i) {
      if (!program_->bindings[i].region.contains(device.name)) continue;
      frame = program_->bindings[i].frame;
      used[i] = true;
    }
    const Name name = program_->name(device.name);
    if (slot(kTop, name) == nullptr) add_top_slot({name, value_of(add(device.name, frame, kTop, 0))});
    const Slot& found = *slot(kTop, name);
    if (!is_object(found.value)) program_->reject(found.declaration->place, "this is the name of a device");
    devices_.push_back(object_of(found.value));
    objects_[devices_.back()].stored = &device.attributes;
  }
  if (const auto idle = std::ranges::find(used, false); idle != used.end()) {
    program_->reject(program_->bindings[idle - used.begin()].place, "this pattern matches no device");
  }
  const auto end = [&](std::string_view attribute, const std::string& device) {
    return Slot{program_->name(attribute), get(kTop, program_->name(device))};
  };
  for (const Site::Link& link : site.links) {
    links_.push_back(objects_.size());
    objects_.push_back(
        {link.label, nullptr, kTop, {end("a_end", link.a_end), end("z_end", link.z_end)}, &link.attributes});
  }
}

void Model::find_devices() {
  if (!program_->bindings.empty()) program_->reject(program_->bindings[0].place, "this needs a workspace");
  const Name a_end = program_->name("a_end");
  const Name z_end = program_->name("z_end");
  for (Object object = 1; object < objects_.size(); ++object) {
    if (objects_[object].parent != kTop) continue;
    (is_object(get(object, a_end)) && is_object(get(object, z_end)) ? links_ : devices_).push_back(object);
  }
}

Value Model::named_object(const Term& path) const {
  Object object = kTop;
  for (const Name name : path.path) {
    const Slot* found = slot(object, name);
    if (found == nullptr || (found->declaration != nullptr && found->declaration->object == nullptr)) {
      program_->reject(path.place, fmt::format("there is no object {}", program_->excerpt(path.place)));
    }
    object = object_of(found->value);
  }
  return value_of(object);
}

void Model::resolve_references() {
  for (Instance& object : objects_) {
    for (Slot& slot : object.slots) {
      if (slot.value == Value::undefined) slot.value = named_object(slot.declaration->value);
    }
  }
}

void Model::take_stored_values() {
  for (const Object device : devices_) {
    const Instance& instance = objects_[device];
    if (instance.stored == nullptr) continue;
    for (const Slot& slot : instance.slots) {
      const std::string& attribute = program_->spelling(slot.name);
      const Value value = stored_value(program_->values, *instance.stored, attribute, instance.name);
      if (value != Value::null) set(device, slot.name, program_->values.json(value));
    }
  }
}

std::span<const Object> Model::instances(Name type) const {
  const auto found = instances_.find(type);
  return found == instances_.end() ? std::span<const Object>() : found->second;
}

const Model::Slot* Model::slot(Object object, Name attribute) const {
  const std::vector<Slot>& slots = objects_[object].slots;
  if (object == kTop) {
    return attribute < top_slots_.size() && top_slots_[attribute] != 0 ? &slots[top_slots_[attribute] - 1]
                                                                       : nullptr;
  }
  const auto found = std::ranges::find(slots, attribute, &Slot::name);
  return found == slots.end() ? nullptr : &*found;
}

Value Model::get(Object object, Name attribute) const {
  if (const Slot* found = slot(object, attribute)) return found->value;
  const Instance& instance = objects_[object];
  if (instance.stored == nullptr) return Value::undefined;
  return stored_value(program_->values, *instance.stored, program_->spelling(attribute), instance.name);
}

void Model::set(Object object, Name attribute, Value value) {
  std::vector<Slot>& slots = objects_[object].slots;
  slots[slot(object, attribute) - slots.data()].value = value;
}

void Model::set(Object object, Name attribute, std::string_view json) {
  Values& values = program_->values;
  const Slot& old = *slot(object, attribute);
  const Kind wanted = old.declaration->referent != kNoName ? Kind::object : values.kind(old.value);
  Value value = values.from_json(json);
  if (wanted == Kind::object && value != Value::null) {
    if (by_name_.empty()) {
      for (Object each = 1; each < objects_.size(); ++each) by_name_.emplace(objects_[each].name, each);
    }
    if (const auto found = by_name_.find(values.text(value)); found != by_name_.end())
      value = value_of(found->second);
  }
  if (values.kind(values.twin(value)) == wanted) value = values.twin(value);
  if (wanted != Kind::unknown && value != Value::null && values.kind(value) != wanted) {
    program_->reject(old.declaration->place,
                     fmt::format("`{}` of {} is {:.80}, which is not {}", program_->spelling(attribute),
                                 objects_[object].name, json, describe(wanted)));
  }
  set(object, attribute, value);
}

std::string Model::json(Value value) const {
  return is_object(value) ? quote(objects_[object_of(value)].name) : program_->values.json(value);
}

std::vector<const Action*> Model::actions(Object object) const {
  return inherited(objects_[object].frame, &Frame::actions, &Action::name);
}

std::vector<const Frame::Reading*> Model::readings(Object object) const {
  return inherited(objects_[object].frame, &Frame::readings, &Frame::Reading::attribute);
}

}  // namespace interlock::sfp
