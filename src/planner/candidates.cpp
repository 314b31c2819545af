#include "planner/candidates.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "planner/shortlist.hpp"
#include "sfp/grounder.hpp"

namespace interlock::planner {
namespace {

using sfp::Action;
using sfp::Statement;
using sfp::Term;

constexpr std::size_t kMaxCandidates = 30'000'000;
constexpr std::size_t kMany = 24;

// Chooses arguments one by one, and tries each precondition as soon as its arguments are chosen.
class Enumerator {
 public:
  Enumerator(const sfp::Model& model, ModelWorld& world, Deadline& deadline)
      : model_(model), world_(world), deadline_(deadline), grounder_(model.program(), world, unused_) {}

  Candidates run(std::size_t width) {
    if (width > 0) shortlist_.emplace(model_, world_, width);
    for (Object owner = 0; shortlist_ && owner < model_.objects().size(); ++owner) {
      for (const Action* action : model_.actions(owner)) ++owners_[action];
    }
    for (Object owner = 0; owner < model_.objects().size(); ++owner) {
      for (const Action* action : model_.actions(owner)) {
        action_ = action;
        tests_.resize(std::max(tests_.size(), action->parameters.size() + 1));
        for (auto& tests : tests_) tests.clear();
        for (const Statement& statement : action->precondition) {
          tests_[last_parameter(*action, statement)].push_back(&statement);
        }
        grounder_.bindings.assign(action->parameters.size() + 1, owner);
        extend(0);
      }
    }
    return std::move(found_);
  }

 private:
  using Index = std::unordered_map<Value, std::vector<Object>>;

  // A test that turns out to read what can change is not tried again.
  bool passes(std::size_t slot) {
    for (const Statement*& test : tests_[slot]) {
      if (test == nullptr) continue;
      world_.saw_change = false;
      const Node verdict = grounder_.condition(*test);
      if (world_.saw_change) {
        test = nullptr;
      } else if (verdict == sfp::kFalse) {
        return false;
      }
    }
    return true;
  }

  void extend(std::size_t slot) {
    deadline_.spend();
    if (!passes(slot)) return;
    if (slot == action_->parameters.size()) {
      if (found_.actions.size() == kMaxCandidates)
        throw GaveUp{"the actions have too many choices of arguments"};
      found_.actions.push_back(action_);
      found_.bindings.push_back(std::span(grounder_.bindings).first(slot + 1));
      return;
    }
    std::optional<std::vector<Object>> few = narrow(static_cast<int>(slot) + 1);
    if (!few && shortlist_) few = cut_short(slot);
    for (const Object argument : few ? *few : model_.instances(action_->parameters[slot].type)) {
      grounder_.bindings[slot + 1] = argument;
      extend(slot + 1);
    }
  }

  // The first of the owner and the arguments that is one of many is chosen freely, and picks the later ones.
  std::optional<std::vector<Object>> cut_short(std::size_t parameter) {
    const auto has_many = [&](std::size_t index) {
      return model_.instances(action_->parameters[index].type).size() > kMany;
    };
    for (std::size_t key = 0; key <= parameter && has_many(parameter); ++key) {
      if (key == 0 ? owners_[action_] <= kMany : !has_many(key - 1)) continue;
      found_.complete = false;
      return shortlist_->choose(grounder_.bindings[key], action_->parameters[parameter].type);
    }
    return std::nullopt;
  }

  // The objects of a class by the value at the end of a path from them. Null if that can change.
  const Index* index(Name type, const std::vector<Name>& path) {
    const auto [entry, fresh] = indexes_.try_emplace({type, path});
    if (fresh) {
      Index& index = entry->second.emplace();
      world_.saw_change = false;
      for (const Object object : model_.instances(type)) {
        Value value = sfp::value_of(object);
        for (const Name attribute : path) {
          value = sfp::is_object(value)
                      ? world_.read(sfp::object_of(value), attribute).value
                      : model_.program().values.member(value, model_.program().spelling(attribute));
        }
        index[std::min(value, model_.program().values.twin(value))].push_back(object);
      }
      if (world_.saw_change) entry->second.reset();
    }
    return entry->second ? &*entry->second : nullptr;
  }

  std::optional<std::vector<Object>> look_up(int slot, const Term& key, std::span<const Term> wanted) {
    if (key.slot != slot || std::ranges::count(wanted, slot, &Term::slot) != 0) return std::nullopt;
    const Index* objects = index(action_->parameters[slot - 1].type, key.path);
    if (objects == nullptr) return std::nullopt;
    std::vector<Object> found;
    world_.saw_change = false;
    for (const Term& term : wanted) {
      const Value value = grounder_.cases(term)[0].value;
      const auto entry = objects->find(std::min(value, model_.program().values.twin(value)));
      if (entry != objects->end()) found.insert(found.end(), entry->second.begin(), entry->second.end());
    }
    if (world_.saw_change) return std::nullopt;
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  // A join in place of a scan, where an equation ties the argument to those before it.
  std::optional<std::vector<Object>> narrow(int slot) {
    for (const Statement* test : tests_[slot]) {
      if (test == nullptr || test->form != Statement::Form::compare || test->relation != sfp::Relation::equal)
        continue;
      const std::span<const Term> terms = test->terms;
      if (auto found = look_up(slot, terms[0], terms.subspan(1))) return found;
      if (terms.size() != 2) continue;
      if (auto found = look_up(slot, terms[1], terms.first(1))) return found;
    }
    return std::nullopt;
  }

  const sfp::Model& model_;
  ModelWorld& world_;
  Deadline& deadline_;
  Formula unused_;
  sfp::Grounder grounder_;
  const Action* action_ = nullptr;
  std::vector<std::vector<const Statement*>> tests_;  // By the last slot that they name.
  std::map<std::pair<Name, std::vector<Name>>, std::optional<Index>> indexes_;
  std::optional<Shortlist> shortlist_;
  std::unordered_map<const Action*, std::size_t> owners_;
  Candidates found_;
};

// Gives each attribute every value that some postcondition can write to it.
class ValueFinder {
 public:
  ValueFinder(const sfp::Model& model, ModelWorld& world, const Candidates& candidates, Deadline& deadline)
      : program_(model.program()), world_(world), candidates_(candidates), deadline_(deadline) {}

  void run() {
    std::vector<std::uint32_t> copying;  // Those whose effects depend on the state.
    for (std::uint32_t candidate = 0; candidate < candidates_.actions.size(); ++candidate) {
      world_.saw_change = false;
      write(candidate);
      if (world_.saw_change) copying.push_back(candidate);
    }
    while (std::exchange(grew_, false)) {
      std::ranges::reverse(copying);
      for (const std::uint32_t candidate : copying) write(candidate);
    }
  }

 private:
  void gather(Value from, std::span<const Name> path, std::vector<Value>& out) {
    if (path.empty()) {
      if (from != Value::undefined) out.push_back(from);
    } else if (!sfp::is_object(from)) {
      gather(program_.values.member(from, program_.spelling(path[0])), path.subspan(1), out);
    } else {
      const Value present = world_.read(sfp::object_of(from), path[0]).value;
      const std::uint32_t cell = world_.cell(sfp::object_of(from), path[0]);
      for (const Value value : world_.may_change(cell) ? world_.values(cell) : std::span(&present, 1)) {
        gather(value, path.subspan(1), out);
      }
    }
  }

  void write(std::uint32_t candidate) {
    const auto start = [&](const Term& term) {
      if (!term.is_path()) return term.literal;
      return sfp::value_of(term.slot == sfp::kUnbound ? sfp::Model::kTop
                                                      : candidates_.bindings[candidate][term.slot]);
    };
    for (const auto& [target, source] : candidates_.actions[candidate]->postcondition) {
      owners_.clear();
      values_.clear();
      gather(start(target), std::span(target.path).first(target.path.size() - 1), owners_);
      gather(start(source), source.path, values_);
      deadline_.spend(owners_.size() * values_.size());
      for (const Value owner : owners_) {
        const std::uint32_t cell =
            sfp::is_object(owner) ? world_.cell(sfp::object_of(owner), target.path.back()) : kNone;
        if (cell == kNone) continue;
        for (const Value value : values_) grew_ = world_.allow(cell, value) || grew_;
      }
    }
  }

  sfp::Program& program_;
  ModelWorld& world_;
  const Candidates& candidates_;
  Deadline& deadline_;
  std::vector<Value> owners_;
  std::vector<Value> values_;
  bool grew_ = false;
};

}  // namespace

int last_parameter(const Action& action, const Statement& statement) {
  int last = 0;
  sfp::for_each_term(statement, [&](const Term& term) {
    if (term.slot <= std::ssize(action.parameters)) last = std::max(last, term.slot);
  });
  return last;
}

Candidates find_candidates(const sfp::Model& model, ModelWorld& world, std::size_t width,
                           Deadline& deadline) {
  Candidates candidates = Enumerator(model, world, deadline).run(width);
  ValueFinder(model, world, candidates, deadline).run();
  return candidates;
}

}  // namespace interlock::planner
