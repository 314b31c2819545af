#pragma once

#include <map>

#include "base/json.hpp"
#include "service/package/module.hpp"

namespace interlock::service {

// A folder in NSO's layout, as it was when it was loaded.
struct Package {
  using Files = std::map<std::string, std::string>;  // Text, by path from the folder.

  // Throws an `input` error that names the file and line.
  Package(std::string folder, Files files);

  static std::shared_ptr<Package> from_text(std::string_view text);
  std::string to_text() const;

  std::string source(const std::string& file) const { return folder + "/" + file; }

  // Those written for interlock.services. NSO's own Python is not run.
  bool has_python() const;

  // What in it is not run, for people.
  std::vector<std::string> notes() const;

  std::uint64_t serial;  // No other package of this process has it.
  std::string folder;
  Files files;
  std::string name;
  std::string version;
  std::string ned_id;  // Of a package that declares itself a device's model, and then serves as nothing else.
  bool is_ned = false;
  bool is_service = false;  // It extends tailf-ncs. A device that it models is an orchestrator that runs it.
  std::vector<Module> modules;
  std::shared_ptr<const yang::Schema> device_schema;  // Null if it needs other packages.
  std::vector<std::string> callbacks;                 // Which its Python registers; see callback_name().
};

// Names the create, delete, pre-modification or post-modification logic of a service or of one nano state, or
// an action. Identities lose their prefixes.
std::string callback_name(std::string_view kind, std::string_view servicepoint,
                          std::string_view component_type = "", std::string_view state = "");

inline std::string_view local_name(std::string_view identifier) {
  return identifier.substr(identifier.rfind(':') + 1);
}

}  // namespace interlock::service
