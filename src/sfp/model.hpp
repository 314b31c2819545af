#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "network/attributes.hpp"
#include "sfp/program.hpp"

namespace interlock::sfp {

// The inventory that a program is about.
struct Site {
  struct Device {
    std::string name;
    network::Attributes attributes;
  };
  struct Link {
    std::string label;
    std::string a_end;
    std::string z_end;
    network::Attributes attributes;
  };

  std::vector<Device> devices;
  std::vector<Link> links;
};

// A program's objects, with what they inherit, in their present state. It is type-checked.
class Model {
 public:
  static constexpr Object kTop = 0;

  struct Slot {
    Name name;
    Value value;
    const Frame::Attribute* declaration;  // Null for the ends of an inventory's link.
  };

  struct Instance {
    std::string name;
    const Frame* frame = nullptr;  // Null for a device or link that the program does not declare.
    Object parent = kTop;
    std::vector<Slot> slots;
    const network::Attributes* stored = nullptr;  // Of a device or link of the site.
  };

  // With a site, `devices` and `links` are the site's, and a device's attributes override those that its
  // class declares. Without one, they are the top-level objects: those with `a_end` and `z_end` are the
  // links. Both arguments must outlive the model. Throws an `input` error with a caret for a fault in the
  // program.
  explicit Model(Program& program, const Site* site = nullptr);

  Program& program() const { return *program_; }
  const std::vector<Instance>& objects() const { return objects_; }
  const std::vector<Object>& devices() const { return devices_; }
  const std::vector<Object>& links() const { return links_; }

  // The objects of a class and of its subclasses.
  std::span<const Object> instances(Name type) const;

  // Null if the object does not declare it.
  const Slot* slot(Object object, Name attribute) const;

  // Undefined if the object has no such attribute, but null if it is one of the site's.
  Value get(Object object, Name attribute) const;

  // Sets a declared attribute from JSON, in which a string names an object where the attribute is a
  // reference. Throws an `input` error if the value does not fit.
  void set(Object object, Name attribute, std::string_view json);
  void set(Object object, Name attribute, Value value);

  // An object is given by its name.
  std::string json(Value value) const;

  // With those that it inherits.
  std::vector<const Action*> actions(Object object) const;
  std::vector<const Frame::Reading*> readings(Object object) const;

 private:
  Object add(std::string name, const Frame* frame, Object parent, int depth);
  void inherit(Object object, const Frame* frame);
  void add_top_slot(Slot slot);
  void add_declared();
  void add_site(const Site& site);
  void find_devices();
  void resolve_references();
  Value named_object(const Term& path) const;
  void take_stored_values();

  Program* program_;
  std::vector<Instance> objects_;
  std::vector<std::uint32_t> top_slots_;  // By name: one more than the slot's position.
  std::unordered_map<Name, std::vector<Object>> instances_;
  std::unordered_map<std::string_view, Object> by_name_;  // Filled when first needed.
  std::vector<Object> devices_;
  std::vector<Object> links_;
};

// An attribute of an inventory's device or link, which is null where it is unset. But `drained` is then
// false, and `name` is `own_name`.
Value stored_value(Values& values, const network::Attributes& attributes, std::string_view attribute,
                   std::string_view own_name);

}  // namespace interlock::sfp
