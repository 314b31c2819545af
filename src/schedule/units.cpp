#include <algorithm>
#include <regex>

#include "base/error.hpp"
#include "schedule/locks.hpp"

namespace interlock::schedule {

Units device_units(const Trace& trace, const region::NameIndex& devices) {
  Units units;
  for (const region::Region& region : trace.regions) units.push_back(devices.match_unordered(region));
  return units;
}

Units datacenter_units(const Trace& trace, const region::NameIndex& devices, const std::string& pattern) {
  // Regions capture no groups, so this one search uses the standard library's.
  std::regex finder;
  try {
    finder.assign(pattern, std::regex::icase);
  } catch (const std::regex_error& error) {
    reject("the datacenter pattern {} is malformed: {}", pattern, error.what());
  }
  std::unordered_map<std::string, std::uint32_t> by_name;
  std::unordered_map<region::NameId, std::uint32_t> by_device;
  const auto datacenter_of = [&](region::NameId device) {
    if (const auto known = by_device.find(device); known != by_device.end()) return known->second;
    std::smatch found;
    if (!std::regex_search(devices.name(device), found, finder)) {
      reject("the pattern {} finds no datacenter in the name {}; give another with --datacenter-pattern",
             pattern, devices.name(device));
    }
    return by_device[device] =
               by_name.try_emplace(found[found.size() > 1 ? 1 : 0], by_name.size()).first->second;
  };
  Units units = device_units(trace, devices);
  for (std::vector<std::uint32_t>& list : units) {
    std::ranges::transform(list, list.begin(), datacenter_of);
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return units;
}

}  // namespace interlock::schedule
