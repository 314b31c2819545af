#include "engine/selection.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace interlock::engine {
namespace {

// Points out an attribute of the filter that is likely misspelt.
std::string unknown_attribute(const network::Draft& view, const region::Region& region,
                              const network::Filter& filter) {
  const Names devices = view.devices(region);
  for (const auto& condition : filter.where) {
    const std::string name = condition.name();
    const auto has_it = [&](const std::string& device) {
      const network::Attributes& attributes = view.device(device)->attributes;
      return attributes.find(name) || attributes.find(name.substr(0, name.find('.')));
    };
    if (!devices.empty() && name != "drained" && std::ranges::none_of(devices, has_it))
      return fmt::format("; none there has the attribute {}", name);
  }
  return "";
}

}  // namespace

region::Region region_of(const Selector& selector, const network::Inventory& inventory) {
  return selector.pattern ? region::read_pattern(*selector.pattern, inventory.names())
                          : region::Region::from_names(selector.names);
}

Names select(const network::Draft& view, const region::Region& region, const network::Filter& filter) {
  Names names = view.devices(region);
  if (!filter.empty()) {
    std::erase_if(names,
                  [&](const std::string& name) { return !filter.passes(view.device(name)->attributes); });
  }
  return names;
}

void require_devices(const network::Draft& view, const region::Region& region, const network::Filter& filter,
                     const Names& selected) {
  if (region.is_list() && selected.size() < region.names().size()) {
    Names missing = region.names();
    std::erase_if(missing, [&](const std::string& name) { return view.device(name) != nullptr; });
    if (!missing.empty()) reject("there is no device named {}", list_some(missing));
  }
  if (!selected.empty()) return;
  if (region.pattern().empty() && region.names().empty())
    reject("the region is empty, so it matches no device");
  reject("{}{} matches no device{}", region.label(), filter.label(), unknown_attribute(view, region, filter));
}

Names select_committed(const Selector& selector, const network::Inventory& inventory) {
  const network::Draft view(inventory);
  const region::Region region = region_of(selector, inventory);
  Names names = select(view, region, selector.filter);
  require_devices(view, region, selector.filter, names);
  return names;
}

}  // namespace interlock::engine
