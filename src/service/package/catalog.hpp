#pragma once

#include <set>

#include "service/nano/outline.hpp"
#include "service/package/package.hpp"
#include "service/spans.hpp"
#include "service/template/template.hpp"
#include "tree/validation.hpp"

namespace interlock::service {

struct DeviceType {
  const Package* package;
  std::unique_ptr<tree::Shape> mount;
  std::set<std::string, std::less<>> namespaces;
};

// What runs for a callback's name: a package's Python, or else a template.
struct Callback {
  const Package* python = nullptr;
  const Template* body = nullptr;
};

// A place on the way to what data kickers monitor.
struct Monitored {
  int passing = 0;
  std::set<std::string> kickers;  // Whose monitors name this place, and none further down.
};
using MonitorIndex = std::unordered_map<tree::Mark, Monitored>;

// The loaded packages, compiled together. Any thread may use it, and it must outlive the trees of its shapes.
class Catalog {
 public:
  using Packages = std::map<std::string, std::shared_ptr<const Package>>;

  // Throws an `input` error that names the file and line.
  explicit Catalog(Packages packages);

  const Packages& packages() const { return packages_; }
  const tree::Shape& root() const { return *root_; }
  const tree::Validator& validator() const { return validator_; }
  const tree::Summaries<Allocated>& allocations() const { return allocations_; }
  const tree::Summaries<MonitorIndex>& monitors() const { return monitors_; }
  const std::vector<DeviceType>& device_types() const { return types_; }

  // Whether a module has it.
  bool has_namespace(std::string_view xmlns) const { return modules_->contains(xmlns); }

  // What in a package is not run, or cannot be, for people.
  std::vector<std::string> notes_on(const Package& package) const;

  // Each gives null where there is none.
  const DeviceType* device_type(std::string_view name) const;
  const DeviceType* device_type(const tree::Shape& mount) const;
  const Callback* callback(const std::string& name) const;
  const Template* template_named(const std::string& name) const;
  const Behaviour* behaviour(const std::string& servicepoint) const;

  // Each service's shape, by its servicepoint.
  const std::map<std::string, const tree::Shape*>& services() const { return services_; }

 private:
  void compile_services();
  void mark(tree::Shape& shape, bool may_be_unit, bool in_list);
  void add_device_type(const Package& package);
  void add_callbacks(const Package& package);

  Packages packages_;
  xpath::Prefixes modules_;  // Their names, by their namespaces.
  std::shared_ptr<const yang::Schema> schema_;
  std::unique_ptr<tree::Shape> root_;
  std::vector<DeviceType> types_;
  tree::Validator validator_;
  tree::Summaries<Allocated> allocations_;
  tree::Summaries<MonitorIndex> monitors_;
  std::map<std::string, const tree::Shape*> services_;
  std::map<std::string, Template> templates_;
  std::map<std::string, Callback> callbacks_;
  std::map<std::string, Behaviour> behaviours_;
};

}  // namespace interlock::service
