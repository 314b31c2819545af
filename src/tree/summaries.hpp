#pragma once

#include <map>
#include <mutex>

#include "tree/cursor.hpp"

namespace interlock::tree {

// How a list differs from when its summary was last used. An entry that changed is in both.
struct Turnover {
  std::vector<const Node*> gone;
  std::vector<const Node*> come;
  std::size_t count = 0;  // Of the entries that it has now.
};

// Keeps something derived from each long list, so that the next question about that list costs only as much
// as the list has changed. Any thread may ask, about any version of the tree.
template <typename Summary>
class Summaries {
 public:
  // Returns use(summary, turnover), which must first bring the summary up to date. A new one is of no
  // entries.
  template <typename Use>
  auto with(const Cursor& parent, const Shape& list, const Use& use) const {
    parent.note_all(list);
    const std::scoped_lock lock(mutex_);
    const Place place = {parent.mark(), &list};
    auto taken = kept_.extract(place);  // It is lost if `use` throws.
    Kept kept = taken ? std::move(taken.mapped()) : Kept();
    Turnover turnover;
    each_unshared(&kept.parent, &parent.node(), [&](const Node* from, const Node* to) {
      if (from != nullptr && from->shape == &list) turnover.gone.push_back(from);
      if (to != nullptr && to->shape == &list) turnover.come.push_back(to);
    });
    turnover.count = kept.count = kept.count + turnover.come.size() - turnover.gone.size();
    auto result = use(kept.summary, turnover);
    kept.parent = parent.node();
    if (kept.count >= kLong) kept_.emplace(place, std::move(kept));
    return result;
  }

 private:
  static constexpr std::size_t kLong = 32;

  using Place = std::pair<Mark, const Shape*>;

  struct Kept {
    Node parent;
    std::size_t count = 0;
    Summary summary;
  };

  mutable std::mutex mutex_;
  mutable std::map<Place, Kept> kept_;
};

}  // namespace interlock::tree
