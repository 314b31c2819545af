#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "rules/inventory_world.hpp"
#include "rules/rule.hpp"
#include "rules/verdict.hpp"

namespace interlock::rules {

// The files rules/*.sfp of a workspace, in order.
std::vector<Path> rule_files(const Path& workspace);

// A program's global constraints, judged against an inventory. A change costs in proportion to what it
// touches, for the forms of rule that docs/rules.md lists.
class Rulebook : public network::Rulebook {
 public:
  struct Finding {
    std::string name;
    std::string position;
    std::string text;
    std::vector<std::string> breaches;  // The first few.
    std::size_t breach_count = 0;
    // Of what looks like a slip: it may hold only because it is about nothing.
    std::vector<std::string> warnings;
  };

  // Throws an `input` error with a caret if the program is faulty.
  Rulebook(std::unique_ptr<sfp::Program> program, const network::Inventory& inventory);

  const sfp::Program& program() const { return *program_; }

  std::optional<std::string> judge(const network::Draft& before, const network::Draft& after,
                                   std::span<const network::Doubt> doubts) override;
  bool prepare(const network::Draft& before, const network::Draft& after) override;
  void will_commit(const network::Draft& writes) override;

  // How each rule stands in the committed state.
  std::vector<Finding> check();

 private:
  using Tallies = std::unordered_map<Value, sfp::Tally>;

  void tally(const sfp::Set& set, std::span<const Object> members, int sign, Tallies& tallies);
  bool take_samples(Rule& rule);
  Patch patch_signals(const Rule& rule);
  std::optional<std::string> judge_signals(Rule& rule);
  std::optional<std::string> judge_clauses(const Rule& rule);
  std::optional<std::string> judge(Rule& rule);
  void update(Rule& rule);
  Finding check(const Rule& rule);

  std::unique_ptr<sfp::Program> program_;
  network::Draft committed_;
  InventoryWorld world_;
  sfp::Grounder grounder_;
  std::vector<Rule> rules_;
};

}  // namespace interlock::rules
