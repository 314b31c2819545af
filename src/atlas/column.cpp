#include "atlas/column.hpp"

#include <algorithm>
#include <utility>

namespace interlock::atlas {

void Column::read_more(std::size_t end) {
  constexpr std::size_t kDevicesAtATime = 10'000;
  if (whole_) return;
  for (const std::size_t last = std::min(end, read_to_ + kDevicesAtATime); read_to_ < last; ++read_to_) {
    if (inventory_.names().in_use(read_to_)) read(read_to_);
  }
  whole_ = read_to_ >= end;
}

void Column::read(NameId id) {
  const network::Record& record = *inventory_.find(network::Subject::device, inventory_.names().name(id));
  const std::string_view text = record.attributes.find(attribute_).value_or("");
  auto value = values_.lower_bound(text);
  if (value == values_.end() || value->first != text) value = values_.emplace_hint(value, text, Use());
  ++value->second.devices;
  if (id >= by_id_.size()) by_id_.resize(id + 1, values_.end());
  const auto earlier = std::exchange(by_id_[id], value);
  if (earlier != values_.end() && --earlier->second.devices == 0) values_.erase(earlier);
}

std::vector<Member> Column::sorted(std::span<const NameId> devices) const {
  for (const auto& value : values_) value.second.place = 0;
  for (const NameId id : devices) ++by_id_[id]->second.place;
  std::size_t start = 0;
  for (const auto& value : values_) start += std::exchange(value.second.place, start);
  std::vector<Member> members(devices.size());
  for (const NameId id : devices) {
    const auto& [text, use] = *by_id_[id];
    members[use.place++] = {id, inventory_.names().name(id), text};
  }
  return members;
}

}  // namespace interlock::atlas
