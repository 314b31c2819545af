#pragma once

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "service/changes.hpp"
#include "service/records.hpp"
#include "tree/cursor.hpp"

namespace interlock::service {

// What one computation would do, and what it rests on.
struct Outcome {
  explicit Outcome(const State& start) : from(start), to(start) {}

  State from;
  State to;
  Writes writes;
  Changes changes;
  std::vector<tree::Mark> read;
  std::vector<tree::Mark> changed;
  std::set<std::string> visited;
  std::set<std::string> woken;
  std::map<std::string, std::vector<tree::Mark>> watches;
  std::exception_ptr error;
};

// The committed State, which follows the engine's records, and which nano services each change concerns. It
// is loaded when it is first needed, so a workspace without packages pays nothing. It lives on the loop's
// thread.
class Store {
 public:
  // A link in the chain of commits. Whoever holds one can tell what has happened since.
  struct Commit {
    ~Commit();

    bool everything = false;
    bool external = false;  // It was not a stage.
    TextSet keys;
    std::vector<tree::Mark> marks;
    std::shared_ptr<Commit> next;
  };
  using Moment = std::shared_ptr<const Commit>;

  explicit Store(const network::Inventory& inventory) : inventory_(inventory) {}

  // Whether anything of services is stored.
  bool in_use() const;
  const State& state();
  bool loaded() const { return state_.has_value(); }
  Moment now() const { return last_; }

  // Whether a commit since then changed what the outcome read or writes.
  static bool is_stale(const Outcome& outcome, const Moment& since);

  // The stored data under other packages. Throws an `input` error if it does not fit them.
  State load_with(std::shared_ptr<const Catalog> catalog, bool check) const;

  // Takes in what a stage has committed.
  void take(const Outcome& outcome);

  // Takes in what the records say of these devices.
  void follow_devices(const std::vector<std::string>& names);

  // The same for a queued action.
  void follow_action(const std::string& key);

  // Forgets the state, so that it is loaded again.
  void reset();

  // Saves compiling these packages again if they come to be stored.
  void offer(const Catalog::Packages& packages);

  void watch(const std::string& path, std::vector<tree::Mark> marks);
  void add_watchers(std::span<const tree::Mark> marks, std::set<std::string>& woken) const;

  // Refuses another task's edit of a device if it would undo what a service has claimed.
  void guard(const network::Draft& view, const network::Change& change);

 private:
  Commit& add_commit();

  const network::Inventory& inventory_;
  std::optional<State> state_;
  Catalog::Packages spare_;
  std::shared_ptr<Commit> last_ = std::make_shared<Commit>();
  TextMap<std::size_t> stamps_;
  TextMap<std::vector<tree::Mark>> watches_;
  std::set<std::pair<tree::Mark, const std::string*>> watchers_;  // Each names a key of `watches_`.
};

}  // namespace interlock::service
