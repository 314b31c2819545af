#include "atlas/fleet.hpp"

#include "base/error.hpp"

namespace interlock::atlas {

Fleet::Fleet(Census& census, const std::optional<region::Region>& region)
    : census(census), devices(census.devices()), marks(census.marks()) {
  visible.resize(marks.size());
  for (const NameId id : region ? names().match_unordered(*region) : devices) visible[id] = true;
  std::erase_if(devices, [&](NameId id) { return !visible[id]; });
}

const network::Record& Fleet::record(NameId id) const {
  return *census.inventory().find(network::Subject::device, names().name(id));
}

NameId Fleet::find(std::string_view name) const {
  const auto id = names().find(name);
  if (!id || !visible[*id]) fail(Error::Kind::not_found, "there is no device named {}", name);
  return *id;
}

std::vector<bool> Fleet::select(const std::string& pattern, std::string_view mark) const {
  const std::size_t index = std::ranges::find(kMarkNames, mark) - kMarkNames.begin();
  if (!mark.empty() && index == kMarkNames.size())
    reject("a mark is {}, not {}", fmt::join(kMarkNames, ", "), mark);
  // Its advice on globs quotes names, so it is not for those who see only some.
  const auto read = [&] {
    return devices.size() == names().size() ? region::read_pattern(pattern, names())
                                            : region::Region::from_pattern(pattern);
  };
  std::vector<bool> selected(visible.size());
  for (const NameId id : pattern.empty() ? devices : names().match_unordered(read()))
    selected[id] = visible[id] && (mark.empty() || (marks[id] & bit_of(index)) != 0);
  return selected;
}

void Tally::write(JsonWriter& out) const {
  out.key("devices").number(devices);
  for (std::size_t mark = 0; mark < marked.size(); ++mark)
    out.key(kMarkNames.at(mark)).number(marked.at(mark));
}

}  // namespace interlock::atlas
