#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "network/draft.hpp"

namespace interlock::network {

// Other states that a device or link may be in, or end up in, because of work that is unfinished or in doubt.
struct Doubt {
  Subject subject;
  std::string_view key;
  const Record* state;  // Null: it may not exist. A key may have several doubts.
};

// The global rules of a workspace, as the engine sees them. It is made for one Inventory, may keep what it
// likes about that, and is called from one thread.
class Rulebook {
 public:
  virtual ~Rulebook() = default;

  // Judges the move from `before` to `after`, two drafts over the inventory. It is a breach if some rule is
  // broken in `after`, and is worse there than in `before`, when each doubted record is taken at its worst:
  // as the draft has it or as any of its doubts does, each record by itself. It may find a breach where the
  // doubts allow none, never the reverse, and is exact when there are no doubts. Returns the rule's name and
  // place, and the witnesses, as one line for a person.
  virtual std::optional<std::string> judge(const Draft& before, const Draft& after,
                                           std::span<const Doubt> doubts) = 0;

  // Does a short part of the reading that judging this move would first need. True if none was left, so a
  // caller that must stay responsive calls it until then.
  virtual bool prepare(const Draft& /*before*/, const Draft& /*after*/) { return true; }

  // Called just before `writes` move into the inventory, which changes in no other way.
  virtual void will_commit(const Draft& writes) = 0;
};

}  // namespace interlock::network
