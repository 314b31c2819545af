#pragma once

#include <deque>
#include <vector>

#include "network/rulebook.hpp"
#include "sfp/world.hpp"

namespace interlock::rules {

using network::Record;
using network::Subject;
using sfp::Object;
using sfp::Value;

// The inventory as statements see it. While a move is staged, a record that the move changes or that is in
// doubt has several versions, and its attributes are variables over them.
class InventoryWorld : public sfp::World {
 public:
  // How to take a staged move.
  struct View {
    bool after;
    bool at_best;  // Otherwise at worst.
  };

  InventoryWorld(sfp::Program& program, const network::Inventory& inventory);

  // Forgets the last move and the formula. The arguments must outlast the use of this one.
  void stage(const network::Draft& before, const network::Draft& after,
             std::span<const network::Doubt> doubts);

  // While this is set, the staged move is ignored.
  bool committed_only = false;

  // To be called, with the writes staged, just before they move into the inventory.
  void note_commit(const network::Draft& writes);

  // The records whose versions are not all the committed one, and those of them that the move changes.
  const std::vector<Object>& touched() const { return touched_; }
  const std::vector<Object>& moved() const { return moved_; }
  bool is_moved(Object object) const;

  // Whether the move changes one of these attributes, or adds or removes anything.
  bool moves_any(std::span<const sfp::Name> attributes) const;
  bool restructures() const { return restructures_; }

  sfp::Formula& formula() { return formula_; }
  bool holds(sfp::Node node, View view) const;
  bool reads_move(sfp::Node node) const;

  // Reads a few milliseconds' worth of the inventory's links, with their capacities and these attributes of
  // theirs and of their ends. True once all have been read. Links are otherwise read as they are needed.
  bool read_some_links(std::span<const sfp::Name> attributes);
  bool has_read_links() const { return has_read_links_; }

  // The members of a set within `hops` links of some records.
  std::vector<Object> near(const sfp::Set& set, std::span<const Object> records, int hops);

  // For the time being, a set has just these members, and the rest of each group is as tallied.
  struct Sample {
    std::vector<Object> members;
    std::unordered_map<Value, sfp::Tally> tallied;  // Of those members, in the committed state.
    const std::unordered_map<Value, sfp::Tally>* all = nullptr;
  };
  std::unordered_map<const sfp::Set*, Sample> samples;

  // If set, records for each attribute that is read whether any record had it.
  std::unordered_map<sfp::Name, bool>* attributes_read = nullptr;

  bool is_link(Object object) const { return entries_[object].subject == Subject::link; }

  // Where a device or link is in the wiring. Call wiring() first.
  static constexpr std::uint32_t kNowhere = UINT32_MAX;
  std::uint32_t position(Object object) const { return entries_[object].position; }

  const std::string& name(Object object) const override;
  sfp::Reading read(Object owner, sfp::Name attribute) override;
  sfp::Node exists(Object object) override;
  std::vector<Object> members(const sfp::Set& set) override;
  sfp::Tally others(const sfp::Set& set, Value group) override;
  bool includes(const sfp::Set& set, Object object) override;
  std::vector<std::pair<Object, Object>> links_at(Object device) override;
  std::shared_ptr<const sfp::Wiring> wiring() override;

 private:
  // A device or link that exists, or has been spoken of.
  struct Entry {
    std::string key;
    Subject subject = Subject::device;
    bool known = false;   // Whether `record` has been looked up.
    bool joined = false;  // Whether a device's committed links are among its `joins`.
    const Record* record = nullptr;
    std::uint32_t staging = kNowhere;
    std::uint32_t position = kNowhere;
    std::vector<Object> joins;  // A device's links, or a link's two ends.
    mutable std::string label;  // Of a link.
    double capacity = -1;       // Of a committed link, once it has been read.
  };

  // The versions are: before the move, after it, and each doubt. What the move leaves alone is read through
  // the second variable, which lacks the first version.
  struct Staging {
    std::vector<const Record*> versions;
    sfp::Variable moving = sfp::kFixed;
    sfp::Variable resting = sfp::kFixed;
  };

  Object object(Subject subject, std::string_view key);
  const Record* committed(Object object);
  Staging* staging(Object object);
  Staging& touch(Object object, const Record* before, const Record* after);
  void note_move(Object object, const Record* before, const Record* after);
  const std::vector<Object>& joins(Object owner);
  double capacity(Object link);
  std::vector<Object> devices_in(const std::optional<region::Region>& region);
  std::vector<Object> newcomers();
  Value committed_value(Object object, sfp::Name attribute);
  Value value_in(const Record* record, Object object, sfp::Name attribute);
  template <typename Of>
  sfp::Reading across_versions(Staging& staging, const Of& value_of);

  sfp::Program& program_;
  const network::Inventory& inventory_;
  sfp::Name a_end_, z_end_;
  std::deque<Entry> entries_;
  std::array<std::unordered_map<std::string_view, Object>, 2> by_key_;
  std::vector<Object> by_name_id_;
  // By attribute and object: committed values, or undefined if not yet read.
  std::vector<std::vector<Value>> columns_;
  Object next_unread_ = 0;  // How far read_some_links() has got.
  bool has_read_links_ = false;
  std::shared_ptr<const sfp::Wiring> wiring_;
  std::vector<Object> wired_newcomers_;

  sfp::Formula formula_;
  std::vector<Object> touched_;
  std::vector<Object> moved_;
  std::vector<Staging> stagings_;
  std::vector<bool> is_moving_;  // By variable.
  std::deque<std::vector<Value>> readings_;
  TextSet moved_attributes_;
  bool restructures_ = false;
};

}  // namespace interlock::rules
