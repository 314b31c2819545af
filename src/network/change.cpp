#include "network/change.hpp"

#include "network/link.hpp"
#include "region/resource.hpp"

namespace interlock::network {

std::vector<std::string> Change::devices() const {
  if (subject == Subject::device) return {key};
  if (subject == Subject::resource) return {region::resource_name(key)};
  Link link = Link::from_key(key);
  return {std::move(link.a_end), std::move(link.z_end)};
}

void Change::revert(std::optional<Record>& record) const {
  if (kind == Kind::add) record.reset();
  if (kind == Kind::remove) record = before;
  if (kind == Kind::update && record) record->patch(before);
}

std::pair<Change::Subject, std::string> subject_named(std::string_view name) {
  if (region::is_resource(name)) return {Change::Subject::resource, std::string(name.substr(1))};
  return {Change::Subject::device, std::string(name)};
}

}  // namespace interlock::network
