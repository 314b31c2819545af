// Checking a template against the models when it is loaded.

#include <algorithm>

#include "base/error.hpp"
#include "service/package/catalog.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Shape;

class TemplateChecker {
 public:
  TemplateChecker(const Template& checked, const Catalog& catalog) : template_(checked), catalog_(catalog) {}

  void check_body(const Instruction& parent, const Shape& shape, const DeviceType* type) const {
    for (const Instruction& child : parent.body) {
      if (child.kind == Instruction::Kind::element) {
        shape.mount&& type == nullptr ? check_for_devices(child) : check_element(child, shape, type);
      } else if (child.kind == Instruction::Kind::ned_id || child.kind == Instruction::Kind::ned_id_match) {
        return;  // It and the branches after it are for some models only.
      } else {
        check_body(child, shape, type);
      }
    }
  }

 private:
  // Versions of a model share a namespace, and one that fits is enough.
  void check_for_devices(const Instruction& element) const {
    std::optional<Error> fault;
    for (const DeviceType& type : catalog_.device_types()) {
      if (!type.namespaces.contains(element.xmlns)) continue;
      try {
        return check_element(element, *type.mount, &type);
      } catch (const Error& error) {
        fault = error;
      }
    }
    if (fault) throw Error(*fault);
  }

  void check_element(const Instruction& element, const Shape& parent, const DeviceType* type) const {
    const Shape* shape = shape_of(element, parent);
    // A module that is not there yet may come with a later package.
    if (shape == nullptr && !is_known(element.xmlns, type)) return;
    try {
      if (shape == nullptr) tree::reject_unknown(parent, element.name);
      const std::string& literal = element.text.literals[0];
      if (shape->has_value() && element.text.expressions.empty() && !literal.empty() &&
          !shape->definition->prefixed) {
        tree::make_leaf(*shape, literal);
      }
    } catch (const Error& error) {
      reject("{}:{}: {}", template_.source, element.line, error.what());
    }
    check_body(element, *shape, type);
  }

  bool is_known(const std::string& xmlns, const DeviceType* type) const {
    if (xmlns.empty() || xmlns.starts_with("http://tail-f.com/ns/ncs") ||
        xmlns.starts_with("http://tail-f.com/ns/config"))
      return true;
    if (type != nullptr) return type->namespaces.contains(xmlns);
    return std::ranges::any_of(catalog_.root().children,
                               [&](const auto& top) { return top->definition->xmlns == xmlns; });
  }

  const Template& template_;
  const Catalog& catalog_;
};

void check_registration(const Template& checked, const Catalog& catalog) {
  const std::string& point = checked.servicepoint;
  if (!catalog.services().contains(point))
    reject("{}:{}: no service has the servicepoint {}", checked.source, checked.top.line, point);
  std::vector<std::string> possible = {callback_name("pre-modification", point),
                                       callback_name("post-modification", point)};
  if (const Behaviour* behaviour = catalog.behaviour(point)) {
    for (const auto& [type, states] : behaviour->component_types) {
      for (const StateOutline& state : states) {
        possible.push_back(callback_name("create", point, type, state.name));
        possible.push_back(callback_name("create", point, "*", state.name));
      }
    }
  } else {
    possible.push_back(callback_name("create", point));
  }
  if (std::ranges::count(possible, checked.callback) == 0) {
    reject("{}:{}: the service has no such cbtype, componenttype and state: {}", checked.source,
           checked.top.line, checked.callback);
  }
}

}  // namespace

void check_template(const Template& checked, const Catalog& catalog) {
  if (!checked.servicepoint.empty()) check_registration(checked, catalog);
  TemplateChecker(checked, catalog).check_body(checked.top, catalog.root(), nullptr);
}

}  // namespace interlock::service
