#pragma once

#include <array>
#include <list>
#include <optional>

#include "atlas/column.hpp"
#include "atlas/grouping.hpp"
#include "base/time.hpp"
#include "network/inventory.hpp"

namespace interlock::atlas {

// What sets a device apart on a map. One that a held task has locked is `held` and not `locked`.
enum Mark { kHeld, kLocked, kDrained, kDrifted };
inline constexpr std::array<std::string_view, 4> kMarkNames = {"held", "locked", "drained", "drifted"};

using Marks = std::uint8_t;
constexpr Marks bit_of(std::size_t mark) { return static_cast<Marks>(1U << mark); }

// What a check of a device found.
struct Drift {
  Time checked;
  std::string difference;
};

// What is worth keeping between questions about a whole fleet, so that none has to read every record.
// Nothing is worked out before it is asked for.
class Census {
 public:
  using Ends = std::pair<NameId, NameId>;

  // `inventory` must outlive it.
  explicit Census(const network::Inventory& inventory) : inventory_(inventory) {}

  const network::Inventory& inventory() const { return inventory_; }

  // Call for each record that a commit has written.
  void note_write(network::Subject subject, std::string_view key);

  // Call with what each check finds, and with nothing for a device that has been brought into sync.
  void note_drift(const std::string& device, std::optional<Drift> drift);
  const Drift* drift_of(std::string_view device) const;

  // All devices, in counting order.
  const std::vector<NameId>& devices();

  // By id: whether each is drained or has drifted.
  const std::vector<Marks>& marks();

  // Reads some more of the links, and says whether links() is now whole. A caller can rest in between.
  bool read_links();
  const std::vector<Ends>& links() const { return links_; }

  // The same for the values of an attribute. A few columns are kept, so use it before reading another.
  bool read_column(const std::string& attribute);
  const Column& column(const std::string& attribute) const;

 private:
  void mark(std::string_view device);

  const network::Inventory& inventory_;
  TextMap<Drift> drift_;
  std::optional<std::uint64_t> sorted_at_;
  std::vector<NameId> devices_;
  bool marked_ = false;
  std::vector<Marks> marks_;
  std::vector<Ends> links_;
  std::size_t links_counted_ = 0;
  NameId links_read_to_ = 0;
  std::list<Column> columns_;  // The one that was read last comes last.
};

}  // namespace interlock::atlas
