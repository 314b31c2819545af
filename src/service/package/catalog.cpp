#include "service/package/catalog.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"

namespace interlock::service {
namespace {

template <typename Map>
auto* found_in(Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

Catalog::Catalog(Packages packages) : packages_(std::move(packages)) {
  compile_services();
  auto modules = std::make_shared<std::map<std::string, std::string, std::less<>>>();
  const auto learn = [&](std::span<const Module> more) {
    for (const Module& module : more) {
      if (const Statement* xmlns = module.top.find("namespace"))
        modules->emplace(xmlns->argument, module.name());
    }
  };
  learn(built_in_modules());
  for (const auto& [name, package] : packages_) {
    if (package->device_schema) add_device_type(*package);
    learn(package->modules);
  }
  modules_ = std::move(modules);
  for (const auto& [name, package] : packages_) add_callbacks(*package);
}

void Catalog::compile_services() {
  std::vector<const Module*> own;
  std::vector<const Module*> others;
  for (const Module& module : built_in_modules()) own.push_back(&module);
  for (const auto& [name, package] : packages_) {
    for (const Module& module : package->modules) {
      const auto same = std::ranges::find(own, module.name(), &Module::name);
      if (!package->is_ned && same != own.end()) {
        reject("{}: the module {} is defined already, by {}", module.where(module.top), module.name(),
               (*same)->file);
      }
      (package->is_ned ? others : own).push_back(&module);
    }
  }
  schema_ = compile_modules(own, others);
  root_ = std::make_unique<tree::Shape>(schema_->root(), nullptr);
  root_->grow(schema_->root());
  mark(*root_, true, false);
  validator_.learn(*root_);
  behaviours_ = read_behaviours(own, services_);
}

void Catalog::mark(tree::Shape& shape, bool may_be_unit, bool in_list) {
  const bool list = shape.kind == tree::Shape::Kind::list;
  const auto is_device = [](const tree::Shape* candidate) {
    return candidate != nullptr && candidate->name == "device" &&
           candidate->definition->module == "tailf-ncs";
  };
  shape.fixed = is_device(&shape) || (is_device(shape.parent) && shape.definition->module == "tailf-ncs");
  shape.mount = shape.fixed && shape.name == "config";
  // The order of entries is kept with the node that holds them.
  may_be_unit = may_be_unit && !shape.user_ordered;
  const bool allocation = list && shape.name == "allocation" && shape.definition->module == "interlock-pools";
  shape.unit =
      may_be_unit && (shape.mount || allocation || (list && (!in_list || !shape.servicepoint.empty())));
  shape.holds_services = !shape.servicepoint.empty();
  if (shape.holds_services) services_[shape.servicepoint] = &shape;
  for (const auto& child : shape.children) {
    mark(*child, may_be_unit, in_list || list);
    shape.holds_services |= child->holds_services;
    shape.holds_units |= child->unit || child->holds_units;
  }
}

void Catalog::add_device_type(const Package& package) {
  const tree::Shape& bare = (*root_)["tailf-ncs:devices"]["device"]["config"];
  DeviceType& type =
      types_.emplace_back(DeviceType{&package, std::make_unique<tree::Shape>(*bare.definition, bare.parent)});
  type.mount->grow(package.device_schema->root());
  type.mount->slot = bare.slot;
  type.mount->mount = type.mount->fixed = type.mount->unit = true;
  validator_.learn(*type.mount);
  for (const Module& module : package.modules) {
    if (const Statement* xmlns = module.top.find("namespace")) type.namespaces.insert(xmlns->argument);
  }
}

void Catalog::add_callbacks(const Package& package) {
  for (const std::string& name : package.callbacks) callbacks_[name].python = &package;
  for (const auto& [file, text] : package.files) {
    if (!file.starts_with("templates/")) continue;
    const auto [place, fresh] = templates_.try_emplace(Path(file).stem(), package, file, modules_);
    Template& body = place->second;
    if (!fresh) reject("{}: {} has the same name", package.source(file), body.source);
    body.dead_ends = check_template(body, *this);
    if (body.callback.empty()) continue;
    if (const Template* other = std::exchange(callbacks_[body.callback].body, &body)) {
      reject("{}:{}: {} is registered for the same servicepoint and state", body.source, body.top.line,
             other->source);
    }
  }
}

std::vector<std::string> Catalog::notes_on(const Package& package) const {
  std::vector<std::string> notes = package.notes();
  std::set<std::string_view> missing;
  std::set<std::string_view> faults;
  for (const auto& [file, text] : package.files) {
    if (!file.starts_with("templates/")) continue;
    const Template& body = templates_.at(Path(file).stem());
    for (const auto& [element, fault] : body.dead_ends) faults.insert(fault);
    for (const auto& [xmlns, use] : body.namespaces) {
      if (has_namespace(xmlns) || !missing.insert(xmlns).second) continue;
      notes.push_back(
          fmt::format("No package that is loaded has the namespace {} ({}:{}).", xmlns, file, use.line));
    }
  }
  for (const std::string_view fault : faults)
    notes.push_back(fmt::format("A commit that reaches this is refused: {}.", fault));
  return notes;
}

const DeviceType* Catalog::device_type(std::string_view name) const {
  const auto found = std::ranges::find_if(types_, [&](const DeviceType& type) {
    return !name.empty() && (type.package->name == name || type.package->ned_id == local_name(name) ||
                             Path(type.package->folder).filename() == name);
  });
  return found == types_.end() ? nullptr : &*found;
}

const DeviceType* Catalog::device_type(const tree::Shape& mount) const {
  const auto found =
      std::ranges::find(types_, &mount, [](const DeviceType& type) { return type.mount.get(); });
  return found == types_.end() ? nullptr : &*found;
}

const Callback* Catalog::callback(const std::string& name) const { return found_in(callbacks_, name); }
const Template* Catalog::template_named(const std::string& name) const { return found_in(templates_, name); }
const Behaviour* Catalog::behaviour(const std::string& servicepoint) const {
  return found_in(behaviours_, servicepoint);
}

}  // namespace interlock::service
