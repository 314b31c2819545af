#pragma once

#include <vector>

#include "planner/problem.hpp"
#include "sfp/model.hpp"
#include "sfp/world.hpp"

namespace interlock::planner {

using sfp::Name;
using sfp::Object;
using sfp::Value;

// A model's objects, with the values that each attribute can take. Every attribute reads as its present value
// until add_variables().
class ModelWorld : public sfp::World {
 public:
  ModelWorld(const sfp::Model& model, Deadline& deadline);

  const std::string& name(Object object) const override { return model_.objects()[object].name; }
  sfp::Reading read(Object object, Name attribute) override;
  std::vector<Object> members(const sfp::Set& set) override;
  bool includes(const sfp::Set& set, Object device) override;
  std::vector<std::pair<Object, Object>> links_at(Object device) override;
  std::shared_ptr<const sfp::Wiring> wiring() override;

  // The declared attributes of all objects are numbered in a row. kNone if there is no such attribute.
  std::uint32_t cell(Object object, Name attribute) const;

  // Whether some action's postcondition may name the cell.
  bool may_change(std::uint32_t cell) const { return cell != kNone && !cells_[cell].values.empty(); }

  // Set by each reading of such a cell.
  bool saw_change = false;

  // Adds to a cell's values, which are kept in order. Returns whether it is new.
  bool allow(std::uint32_t cell, Value value);
  std::span<const Value> values(std::uint32_t cell) const { return cells_[cell].values; }

  // Gives each cell with several values a variable. Returns each variable's object and attribute.
  std::vector<std::pair<Object, Name>> add_variables(Problem& problem);
  Variable variable(std::uint32_t cell) const { return cells_[cell].variable; }
  Fact fact(std::uint32_t cell, Value value) const;

 private:
  struct Cell {
    std::vector<Value> values;  // Empty if nothing writes it.
    Variable variable = sfp::kFixed;
  };

  void find_changeable();
  void open_cell(Object object, Name attribute);

  const sfp::Model& model_;
  Deadline& deadline_;
  const Formula* formula_ = nullptr;
  std::vector<std::uint32_t> first_cells_;
  std::vector<Cell> cells_;
  std::shared_ptr<const sfp::Wiring> wiring_;
  std::vector<std::uint32_t> positions_;  // Of devices in the wiring, by object.
};

}  // namespace interlock::planner
