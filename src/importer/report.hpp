#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_writer.hpp"
#include "formats/inventory.hpp"
#include "network/inventory.hpp"

namespace interlock::importer {

// What an import does, for the user. docs/inventory.md gives the fields.
class Report {
 public:
  // A preview also has the attributes of what is added.
  explicit Report(bool preview) : preview_(preview) { changes_.open('['); }

  // `name` is a device's name or a link's label.
  void added(network::Subject subject, std::string_view name, const network::Attributes& attributes);
  void removed(network::Subject subject, std::string_view name);

  // Counts it as unchanged if the patch is empty and the name is the old one.
  void merged(network::Subject subject, std::string_view name, std::string_view old_name,
              const network::Attributes& before, const network::Attributes& patch);

  std::string finish();

  void note_unresolved(const std::string& what, const network::Attributes& reasons);

  std::vector<formats::Notice> kept, skipped, unresolved, warnings;

 private:
  enum Outcome { kAdded, kUpdated, kRemoved, kUnchanged };
  JsonWriter& open_change(network::Subject subject, std::string_view name, Outcome outcome);

  bool preview_;
  JsonWriter changes_;
  std::array<std::array<std::size_t, 4>, 2> counts_{};
};

}  // namespace interlock::importer
