#include "network/change.hpp"

#include "network/link.hpp"

namespace interlock::network {

std::vector<std::string> Change::devices() const {
  if (subject == Subject::device) return {key};
  Link link = Link::from_key(key);
  return {std::move(link.a_end), std::move(link.z_end)};
}

void Change::revert(std::optional<Record>& record) const {
  if (kind == Kind::add) record.reset();
  if (kind == Kind::remove) record = before;
  if (kind == Kind::update && record) record->patch(before);
}

}  // namespace interlock::network
