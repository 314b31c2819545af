#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "importer/identity.hpp"
#include "importer/report.hpp"
#include "importer/values.hpp"

namespace interlock::importer {

// What the device and link halves of plan_import share.
struct Merge {
  // A device or link, under its key and under the name that people see.
  struct Place {
    std::string key;
    std::string label;
  };

  void add(network::Subject subject, const Place& place, const Listed& listed);
  void remove(network::Subject subject, const Place& place);

  // Brings the record at `from` up to date, and moves it if `to` is elsewhere.
  void update(network::Subject subject, const Place& from, const Place& to, const Listed& listed);
  void patch(network::Subject subject, const Place& from, const Place& to, network::Record patch);

  // The patch after which `record` no longer counts as this source's.
  network::Record disowning(const network::Record& record) const;

  const Request& request;
  const network::Draft& view;
  Report report;
  std::vector<network::Change> changes;
  std::unordered_map<std::string, std::string> renamed;  // Devices, by their old names.
  std::unordered_set<std::string> removed;
};

// Comes after the devices. `devices` is all that the view holds.
void merge_links(Merge& merge, const Identities& identities, const std::vector<std::string>& devices);

}  // namespace interlock::importer
