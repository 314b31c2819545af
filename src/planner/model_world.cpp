#include "planner/model_world.hpp"

#include <algorithm>
#include <set>

namespace interlock::planner {

using sfp::Model;
using Source = sfp::Set::Source;

ModelWorld::ModelWorld(const Model& model, Deadline& deadline) : model_(model), deadline_(deadline) {
  std::uint32_t count = 0;
  for (const Model::Instance& object : model.objects()) {
    first_cells_.push_back(count);
    count += object.slots.size();
  }
  cells_.resize(count);
  find_changeable();
}

void ModelWorld::open_cell(Object object, Name attribute) {
  const std::uint32_t index = cell(object, attribute);
  if (index != kNone) allow(index, model_.get(object, attribute));
}

void ModelWorld::find_changeable() {
  std::set<std::pair<Name, Name>> of_classes;  // A class, or no name for any, and an attribute.
  for (Object object = 0; object < first_cells_.size(); ++object) {
    for (const sfp::Action* action : model_.actions(object)) {
      for (const sfp::Action::Effect& effect : action->postcondition) {
        const sfp::Term& target = effect.target;
        if (target.path.size() > 1) {
          of_classes.emplace(sfp::kNoName, target.path.back());
        } else if (target.slot > 0) {
          of_classes.emplace(action->parameters[target.slot - 1].type, target.path[0]);
        } else {
          open_cell(target.slot == 0 ? object : Model::kTop, target.path[0]);
        }
      }
    }
  }
  for (const auto& [type, attribute] : of_classes) {
    for (const Object object : model_.instances(type)) open_cell(object, attribute);
    for (Object object = 0; type == sfp::kNoName && object < first_cells_.size(); ++object)
      open_cell(object, attribute);
  }
}

std::uint32_t ModelWorld::cell(Object object, Name attribute) const {
  const Model::Slot* slot = model_.slot(object, attribute);
  return slot == nullptr ? kNone : first_cells_[object] + (slot - model_.objects()[object].slots.data());
}

bool ModelWorld::allow(std::uint32_t cell, Value value) {
  std::vector<Value>& values = cells_[cell].values;
  const auto place = std::ranges::lower_bound(values, value);
  if (place != values.end() && *place == value) return false;
  values.insert(place, value);
  return true;
}

std::vector<std::pair<Object, Name>> ModelWorld::add_variables(Problem& problem) {
  formula_ = &problem.formula;
  std::vector<std::pair<Object, Name>> origins(1);
  for (Object object = 0; object < first_cells_.size(); ++object) {
    for (std::uint32_t index = first_cells_[object];
         const Model::Slot& slot : model_.objects()[object].slots) {
      if (cells_[index].values.size() > 1) {
        cells_[index].variable = problem.formula.add_variable(cells_[index].values.size());
        problem.initial.push_back(fact(index, slot.value));
        origins.emplace_back(object, slot.name);
      }
      ++index;
    }
  }
  return origins;
}

Fact ModelWorld::fact(std::uint32_t cell, Value value) const {
  const std::vector<Value>& values = cells_[cell].values;
  return formula_->first_fact(variable(cell)) + (std::ranges::lower_bound(values, value) - values.begin());
}

sfp::Reading ModelWorld::read(Object object, Name attribute) {
  constexpr std::size_t kLargestFormula = 400'000'000;
  deadline_.spend();
  if (formula_ != nullptr && formula_->size() > kLargestFormula)
    throw GaveUp{"the constraints are too large"};
  const Model::Slot* slot = model_.slot(object, attribute);
  if (slot == nullptr) return {model_.get(object, attribute)};
  const Cell& cell = cells_[first_cells_[object] + (slot - model_.objects()[object].slots.data())];
  saw_change = saw_change || !cell.values.empty();
  if (cell.variable == sfp::kFixed) return {slot->value};
  return {Value::undefined, cell.variable, cell.values, true};
}

bool ModelWorld::includes(const sfp::Set& set, Object device) {
  if (set.source == Source::objects) return std::ranges::binary_search(model_.instances(set.type), device);
  return !set.region || set.region->contains(name(device));
}

std::vector<Object> ModelWorld::members(const sfp::Set& set) {
  std::vector<Object> found;
  if (set.source == Source::objects) {
    std::ranges::copy(model_.instances(set.type), std::back_inserter(found));
  } else if (set.source == Source::devices) {
    std::ranges::copy_if(model_.devices(), std::back_inserter(found),
                         [&](Object device) { return includes(set, device); });
  } else {
    const sfp::Wiring& all = *wiring();
    for (const sfp::Wiring::Link& link : all.links) {
      if (includes(set, all.devices[link.a_end]) && includes(set, all.devices[link.z_end]))
        found.push_back(link.object);
    }
  }
  deadline_.spend(1 + found.size());
  return found;
}

std::vector<std::pair<Object, Object>> ModelWorld::links_at(Object device) {
  const sfp::Wiring& all = *wiring();
  std::vector<std::pair<Object, Object>> found;
  if (positions_[device] == kNone) return found;
  for (const auto [peer, link] : all.hops[positions_[device]])
    found.emplace_back(all.links[link].object, all.devices[peer]);
  return found;
}

std::shared_ptr<const sfp::Wiring> ModelWorld::wiring() {
  if (wiring_) return wiring_;
  sfp::Program& program = model_.program();
  positions_.assign(first_cells_.size(), kNone);
  for (std::uint32_t position = 0; const Object device : model_.devices()) positions_[device] = position++;
  std::vector<sfp::Wiring::Link> links;
  for (const Object link : model_.links()) {
    const auto end = [&](std::string_view attribute) {
      const Name name = program.name(attribute);
      const std::uint32_t position = positions_[sfp::object_of(model_.get(link, name))];
      const sfp::Frame::Attribute* declared = model_.slot(link, name)->declaration;
      if (declared != nullptr && (position == kNone || may_change(cell(link, name)))) {
        program.reject(declared->place,
                       "a link's end must be a top-level object, and no action may change it");
      }
      return position;
    };
    links.push_back({link, end("a_end"), end("z_end"), sfp::link_capacity(program, *this, link)});
  }
  wiring_ = std::make_shared<sfp::Wiring>(model_.devices(), std::move(links));
  return wiring_;
}

}  // namespace interlock::planner
