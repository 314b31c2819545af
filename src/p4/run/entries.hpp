#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "p4/value.hpp"

namespace interlock::p4 {

// The values that one part of a key may have.
struct Pattern {
  bool matches(const Integer& key) const {
    return high ? value <= key && key <= *high : (key & mask) == (value & mask);
  }
  bool operator==(const Pattern&) const = default;

  Integer value;
  Integer mask = -1;
  std::optional<Integer> high;  // Makes it the range from `value`.
};

struct Count {
  std::uint64_t packets = 0, bytes = 0;
};

struct Entry {
  std::vector<Pattern> key;
  std::int64_t priority = 0;     // The highest wins, and of equals the oldest.
  std::size_t action = 0;        // Its place in the table's list.
  std::vector<Value> arguments;  // For the parameters that have no direction.
  Count hits;
};

// The priority of a key in a table that ranks its entries by the length of their prefix. Nothing for others.
std::optional<std::int64_t> prefix_priority(const Table& table, const std::vector<Pattern>& key);

// The contents of a table or a value set. Entries with the same masks share a hash table, so a search takes
// one probe for each distinct mask.
class Entries {
 public:
  // False if there is one with this key and priority already.
  bool add(Entry entry);
  Entry* find(const std::vector<Integer>& key);
  const std::deque<Entry>& all() const { return entries_; }

 private:
  std::deque<Entry> entries_;
  std::map<std::vector<Integer>, std::unordered_multimap<std::size_t, std::size_t>> by_masks_;
};

}  // namespace interlock::p4
