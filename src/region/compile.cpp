// Thompson's construction, then the subset construction, both on a budget.

#include "region/compile.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "region/syntax.hpp"

namespace interlock::region {
namespace {

// Each budget is a floor plus so much for each byte of the pattern.
constexpr std::size_t kPlacesFloor = 50'000, kPlacesPerByte = 4;
constexpr std::size_t kStatesFloor = 20'000, kStatesPerByte = 2;
constexpr std::size_t kWorkFloor = 4'000'000, kWorkPerByte = 16;

using Place = char32_t;  // A state of the nondeterministic automaton. Strings of them come with a hash.
using Places = std::u32string;

class Nondeterministic {
 public:
  static constexpr Place kAccept = 0;
  static constexpr Place kAcceptAll = 1;  // Stands for a final `.*`, which makes all other places moot.

  // Reads one of `ranges` and goes to `next`; with no ranges, goes freely to `next` and to `other`.
  struct Step {
    std::span<const Range> ranges;
    Place next = 0;
    Place other = 0;
  };

  Nondeterministic(const Syntax& syntax, std::size_t budget) : budget_(budget) {
    start = build(syntax, kAccept);
  }

  // Follows the edges of `forward` against their direction.
  explicit Nondeterministic(const Automaton& forward) {
    const auto place_of = [first = steps.size()](std::size_t state) -> Place { return first + state; };
    for (std::size_t state = 0; state <= forward.size(); ++state) add({{}, place_of(state), place_of(state)});
    const auto add_way = [&](Place from, Place to) {
      const Place fork = add({{}, to, steps[from].next});
      steps[from].next = fork;
    };
    start = place_of(forward.size());
    add_way(place_of(0), kAccept);
    for (Automaton::State state = 0; state < forward.size(); ++state) {
      if (forward.accepting(state)) add_way(start, place_of(state));
      for (const Automaton::Edge& edge : forward.edges(state)) {
        add_way(place_of(edge.target), add({{&edge.range, 1}, place_of(state)}));
      }
    }
  }

  bool complete() const { return budget_ > 0; }

  std::vector<Step> steps = {{}, {kAnything, kAcceptAll}};
  Place start = 0;

 private:
  static constexpr Range kAnything[] = {{0, kLastCharacter}};

  Place add(Step step) {
    steps.push_back(step);
    return steps.size() - 1;
  }

  // The place from which `syntax` leads to `next`.
  Place build(const Syntax& syntax, Place next) {
    if (budget_ == 0) return next;
    --budget_;
    const std::vector<Syntax>& parts = syntax.parts;
    switch (syntax.kind) {
      case Syntax::Kind::character:
        return add({syntax.ranges, next});
      case Syntax::Kind::sequence:
        for (std::size_t i = parts.size(); i > 0; --i) next = build(parts[i - 1], next);
        return next;
      case Syntax::Kind::choice: {
        Place entry = build(parts.front(), next);
        for (const Syntax& part : std::span(parts).subspan(1)) entry = add({{}, build(part, next), entry});
        return entry;
      }
      case Syntax::Kind::repeat:
        return build_repeat(syntax, next);
      default:
        return next;
    }
  }

  Place build_repeat(const Syntax& repeat, Place next) {
    const Syntax& body = repeat.parts.front();
    Place entry = next;
    int copies = repeat.least;
    if (repeat.most != Syntax::kUnbounded) {
      for (int i = repeat.least; i < repeat.most && complete(); ++i)
        entry = add({{}, build(body, entry), next});
    } else if (next <= kAcceptAll && !body.ranges.empty() &&
               body.ranges[0].high - body.ranges[0].low == kLastCharacter) {
      entry = kAcceptAll;
    } else {
      const Place loop = add({{}, next, next});
      const Place again = build(body, loop);
      steps[loop].next = again;
      entry = copies-- > 0 ? again : loop;
    }
    for (int i = 0; i < copies && complete(); ++i) entry = build(body, entry);
    return entry;
  }

  std::size_t budget_ = 0;
};

class Subsets {
 public:
  explicit Subsets(const Nondeterministic& source) : source_(source), seen_(source.steps.size()) {}

  std::optional<Automaton> determinize(std::size_t max_states, std::size_t max_work) {
    Places start(1, source_.start);
    state_of(start);
    while (result_.size() < subsets_.size()) {
      if (subsets_.size() > max_states || !expand(*subsets_[result_.size()], max_work)) return std::nullopt;
    }
    return std::move(result_);
  }

 private:
  // Adds the state for `subset`. Its places' ranges cut the alphabet into intervals that each lead one way.
  bool expand(const Places& subset, std::size_t max_work) {
    result_.add_state(subset.front() <= Nondeterministic::kAcceptAll);
    cuts_.clear();
    for (const Place place : subset) {
      for (const Range& range : source_.steps[place].ranges)
        cuts_.insert(cuts_.end(), {range.low, range.high + 1});
    }
    std::ranges::sort(cuts_);
    cuts_.erase(std::unique(cuts_.begin(), cuts_.end()), cuts_.end());
    targets_.resize(std::max(targets_.size(), cuts_.size()));
    for (const Place place : subset) {
      const Nondeterministic::Step& step = source_.steps[place];
      for (const Range& range : step.ranges) {
        std::size_t i = std::ranges::lower_bound(cuts_, range.low) - cuts_.begin();
        for (; cuts_[i] <= range.high; ++i, ++work_) targets_[i] += step.next;
        if (work_ > max_work) return false;
      }
    }
    for (std::size_t i = 0; i < cuts_.size() && work_ <= max_work; ++i) {
      if (!targets_[i].empty()) result_.add_edge({cuts_[i], cuts_[i + 1] - 1}, state_of(targets_[i]));
    }
    return work_ <= max_work;
  }

  // The state for all that `pending` reaches freely. Empties `pending`.
  Automaton::State state_of(Places& pending) {
    ++round_;
    closure_.clear();
    for (; !pending.empty(); ++work_) {
      const Place place = pending.back();
      pending.pop_back();
      if (std::exchange(seen_[place], round_) == round_) continue;
      const Nondeterministic::Step& step = source_.steps[place];
      if (place == Nondeterministic::kAccept || !step.ranges.empty()) {
        closure_ += place;
      } else {
        pending += step.next;
        pending += step.other;
      }
    }
    if (seen_[Nondeterministic::kAcceptAll] == round_) closure_.assign(1, Nondeterministic::kAcceptAll);
    std::ranges::sort(closure_);
    const auto [entry, added] = states_.try_emplace(closure_, subsets_.size());
    if (added) subsets_.push_back(&entry->first);
    return entry->second;
  }

  const Nondeterministic& source_;
  Automaton result_;
  std::unordered_map<Places, Automaton::State> states_;
  std::vector<const Places*> subsets_;  // By state.
  std::size_t work_ = 0;

  std::vector<char32_t> cuts_;
  std::vector<Places> targets_;  // By interval.
  Places closure_;
  std::vector<std::uint32_t> seen_;
  std::uint32_t round_ = 0;
};

}  // namespace

std::optional<Automaton> compile(std::string_view pattern) {
  const Syntax syntax = parse(pattern);
  const Nondeterministic source(syntax, kPlacesFloor + kPlacesPerByte * pattern.size());
  if (!source.complete()) return std::nullopt;
  return Subsets(source).determinize(kStatesFloor + kStatesPerByte * pattern.size(),
                                     kWorkFloor + kWorkPerByte * pattern.size());
}

std::optional<Automaton> reverse(const Automaton& forward) {
  // This only speeds up searches, so it must not cost more than it can save.
  return Subsets(Nondeterministic(forward))
      .determinize(1000 + 4 * forward.size(), 200'000 + 256 * forward.size());
}

}  // namespace interlock::region
