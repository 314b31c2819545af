#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "yang/definition.hpp"

struct ly_ctx;

namespace interlock::yang {

struct Module {
  std::string name;
  std::string revision;               // Empty: whichever there is.
  std::vector<std::string> features;  // Those that are on. "*" stands for all.
};

// A compiled set of YANG modules. Immutable, so any thread may use it. It must outlive its trees.
class Schema {
 public:
  // The text of a module or submodule, or nothing if there is none. `revision` may be empty.
  using Source =
      std::function<std::optional<std::string>(const std::string& name, const std::string& revision)>;

  // Why each module was left out, by its name.
  using Faults = std::map<std::string, std::string>;

  // Leaves out each module that is missing or faulty, as some of nearly every device's are. Passes on what
  // `source` throws. Modules in `known_faults` are not tried, which saves the search for them.
  Schema(const std::vector<Module>& modules, const Source& source, Faults known_faults = {});

  const Definition& root() const { return root_; }

  const Faults& faults() const { return faults_; }

  // For people: a line for each of the first few.
  std::string describe_faults() const;

 private:
  std::unique_ptr<ly_ctx, void (*)(ly_ctx*)> context_;
  Definition root_;
  Faults faults_;
};

}  // namespace interlock::yang
