#pragma once

#include <map>

#include "atlas/grouping.hpp"
#include "network/inventory.hpp"

namespace interlock::atlas {

// Each device's value of one attribute, kept in order, so that grouping by it reads no record and sorts
// nothing.
class Column {
 public:
  // `inventory` must outlive it.
  Column(const network::Inventory& inventory, std::string attribute)
      : inventory_(inventory), attribute_(std::move(attribute)) {}
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;

  const std::string& attribute() const { return attribute_; }

  // Reads some more of the devices, whose ids are below `end`. A caller can rest in between.
  void read_more(std::size_t end);
  bool is_whole() const { return whole_; }

  // Call for each device that has been added or written to.
  void read(NameId id);

  // The devices by value, and otherwise in the order given. The column must be whole.
  std::vector<Member> sorted(std::span<const NameId> devices) const;

 private:
  struct CountsBefore {
    using is_transparent = void;
    bool operator()(std::string_view a, std::string_view b) const { return counts_before(a, b); }
  };
  struct Use {
    std::size_t devices = 0;
    mutable std::size_t place = 0;  // For sorted() to count in.
  };
  using Values = std::map<std::string, Use, CountsBefore>;

  const network::Inventory& inventory_;
  std::string attribute_;
  Values values_;
  std::vector<Values::iterator> by_id_;  // The end for an id that has not been read.
  NameId read_to_ = 0;
  bool whole_ = false;
};

}  // namespace interlock::atlas
