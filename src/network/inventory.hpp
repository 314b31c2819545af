#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "network/change.hpp"
#include "region/name_index.hpp"

namespace interlock::network {

using Subject = Change::Subject;

inline constexpr std::array kSubjects = {Subject::device, Subject::link, Subject::resource};

// The committed devices, links and resources.
class Inventory {
 public:
  const region::NameIndex& names() const { return names_; }

  // Null if there is none. Valid until the next put().
  const Record* find(Subject subject, std::string_view key) const;

  // The keys of the links with an end at `device`.
  std::span<const std::string> links_at(std::string_view device) const;
  std::size_t link_count() const { return links_.size(); }

  // In the order of their keys, so that those with one prefix lie together.
  const std::map<std::string, Record, std::less<>>& resources() const { return resources_; }

  // Adds or replaces a record, or removes it if given nothing.
  void put(Subject subject, std::string_view key, std::optional<Record> record);

  // Grows with each put().
  std::uint64_t version() const { return version_; }

 private:
  void put_link(std::string_view key, std::optional<Record> record);

  region::NameIndex names_;
  std::deque<Record> devices_;  // By NameId.
  TextMap<Record> links_;
  std::map<std::string, Record, std::less<>> resources_;
  TextMap<std::vector<std::string>> links_at_;
  std::uint64_t version_ = 0;
};

}  // namespace interlock::network
