#include "lock/report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "lock/task.hpp"

namespace interlock::lock {
namespace {

constexpr std::size_t kMaxOverlapsShown = 20;
constexpr int kMaxTreeDepth = 50;  // Deeper regions hang from an ancestor, so that JSON readers cope.

void list_claims(Json& list, const Roster& roster, const Json& fields = Json::object()) {
  for (const Mode mode : {Mode::exclusive, Mode::shared}) {
    for (const auto& [serial, entry] : roster[mode]) {
      list.push_back(fields);
      list.back()["task"] = entry.task->id;
      list.back()["mode"] = mode == Mode::shared ? "shared" : "exclusive";
    }
  }
}

// The paper's containment tree. Scopes of one language share a node, which hangs from a least one around it.
class Tree {
 public:
  explicit Tree(const std::map<Serial, Scope>& scopes) {
    for (const auto& [serial, scope] : scopes) place(scope);
  }

  Json children_of(const Scope* parent, int depth) {
    Json nodes = Json::array();
    add_children(nodes, parent, depth);
    return nodes;
  }

 private:
  struct Node {
    std::vector<const Scope*> spellings;
    std::vector<const Scope*> children;
    std::vector<std::string> overlaps;
  };

  void place(const Scope& scope) {
    const auto equal = std::ranges::find_if(scope.neighbours, [&](const Scope* other) {
      return other->serial < scope.serial && other->includes(scope) && scope.includes(*other);
    });
    const Scope* first = equal == scope.neighbours.end() ? &scope : *equal;
    nodes_[first].spellings.push_back(&scope);
    if (first != &scope) return;

    // Neighbours come in order of serial, so of equal ones this keeps the one that stands for them.
    const Scope* parent = nullptr;
    std::vector<std::string>& overlaps = nodes_[&scope].overlaps;
    for (const Scope* other : scope.neighbours) {
      if (other == &scope) continue;
      if (!other->includes(scope)) {
        if (overlaps.size() < kMaxOverlapsShown && !scope.includes(*other))
          overlaps.push_back(other->label());
      } else if (!scope.includes(*other) &&
                 (parent == nullptr || (parent->includes(*other) && !other->includes(*parent)))) {
        parent = other;
      }
    }
    nodes_[parent].children.push_back(&scope);
  }

  void add_children(Json& nodes, const Scope* parent, int depth) {
    for (const Scope* scope : nodes_[parent].children) {
      const Node& node = nodes_[scope];
      Json shown = {{"region", scope->label()},
                    {"holders", Json::array()},
                    {"waiters", Json::array()},
                    {"overlaps", node.overlaps},
                    {"children", depth < kMaxTreeDepth ? children_of(scope, depth + 1) : Json::array()}};
      for (const Scope* spelling : node.spellings) {
        list_claims(shown["holders"], spelling->holders);
        list_claims(shown["waiters"], spelling->waiters);
      }
      nodes.push_back(std::move(shown));
      if (depth == kMaxTreeDepth) add_children(nodes, scope, depth);
    }
  }

  std::unordered_map<const Scope*, Node> nodes_;  // Null is the root.
};

}  // namespace

Json describe(const std::map<Serial, Scope>& scopes, const Table& table) {
  Json holders = Json::array();
  Json waiters = Json::array();
  for (const auto& [serial, scope] : scopes) {
    const Json fields = {{"region", scope.label()}};
    list_claims(holders, scope.holders, fields);
    list_claims(waiters, scope.waiters, fields);
  }
  for (Json& waiter : waiters) waiter["waits_for"] = table.blockers(waiter["task"].get<TaskId>());
  return {{"holders", std::move(holders)},
          {"waiters", std::move(waiters)},
          {"tree", Tree(scopes).children_of(nullptr, 1)}};
}

}  // namespace interlock::lock
