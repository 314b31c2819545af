// The paper's baselines. A task keeps the units that it has got while it waits for the rest, readers join
// readers whoever waits, and a deadlock is noticed only once nothing runs.

#include <algorithm>
#include <map>
#include <tuple>

#include "schedule/locks.hpp"

namespace interlock::schedule {
namespace {

using lock::Mode;
using lock::TaskId;

class UnitLocks final : public Locks {
 public:
  UnitLocks(Units units, lock::Policy policy) : units_of_(std::move(units)), policy_(policy) {
    for (const auto& list : units_of_) {
      if (!list.empty()) units_.resize(std::max<std::size_t>(units_.size(), std::ranges::max(list) + 1));
    }
  }

  void request(TaskId id, const std::vector<Trace::Claim>& claims, Time /*arrival*/, Time now) override {
    Party& party = parties_.try_emplace(id, Party{.id = id, .since = now}).first->second;
    party.ticket = ++last_ticket_;
    pending_[party.ticket] = &party;
    party.missing = 1;
    for (const Mode mode : {Mode::exclusive, Mode::shared}) {
      for (const Trace::Claim& claim : claims) {
        if (claim.mode != mode) continue;
        for (const std::uint32_t unit : units_of_[claim.region]) want(party, units_[unit], mode);
      }
    }
    got_one(party);
  }

  void leave(TaskId id, Time /*now*/, bool /*completed*/) override {
    const auto found = parties_.find(id);
    if (found == parties_.end()) return;
    Party& party = found->second;
    pending_.erase(party.ticket);
    const std::vector<Unit*> touched = std::move(party.units);
    for (Unit* unit : touched) {
      std::erase(unit->holders, &party);
      if (party.missing > 0)
        take_off_queue(*unit, [&](const Waiter& waiter) { return waiter.party == &party; });
      if (unit->holders.empty() && unit->queue.empty()) --in_use_;
    }
    parties_.erase(found);
    weights_.clear();
    for (Unit* unit : touched) hand_on(*unit);
  }

  // The task that has waited longest is aborted, and then the next, until one can run.
  void stalled() override {
    while (!pending_.empty() &&
           (verdicts_.empty() || verdicts_.back().kind != lock::Verdict::Kind::granted)) {
      const TaskId victim = pending_.begin()->second->id;
      verdicts_.push_back({victim, lock::Verdict::Kind::deadlocked});
      leave(victim, {}, false);
    }
  }

  std::vector<lock::Verdict> take_verdicts() override { return std::exchange(verdicts_, {}); }
  std::size_t count() const override { return in_use_; }

 private:
  struct Unit;

  struct Party {
    TaskId id = 0;
    Time since;
    std::uint64_t ticket = 0;
    std::size_t missing = 0;
    std::vector<Unit*> units;                    // Held or waited for.
    std::unordered_map<Party*, int> dependents;  // With how many of its units each waits for.
    std::uint64_t seen = 0;
  };

  struct Waiter {
    Party* party = nullptr;
    Mode mode = Mode::shared;
  };

  struct Unit {
    std::vector<Party*> holders;
    Mode mode = Mode::shared;
    std::vector<Waiter> queue;
  };

  void want(Party& party, Unit& unit, Mode mode) {
    if (!unit.queue.empty() && unit.queue.back().party == &party) return;
    const bool holds = std::ranges::count(unit.holders, &party) > 0;
    if (holds && unit.mode >= mode) return;
    if (!holds) party.units.push_back(&unit);
    if (unit.holders.empty()) ++in_use_;
    ++party.missing;
    if (unit.holders.size() == (holds ? 1 : 0) || (mode == Mode::shared && unit.mode == Mode::shared)) {
      grant(unit, {&party, mode});
    } else {
      unit.queue.push_back({&party, mode});
      for (Party* holder : unit.holders) count_dependent(*holder, party, 1);
    }
  }

  void grant(Unit& unit, Waiter waiter) {
    unit.mode = waiter.mode;
    if (std::ranges::count(unit.holders, waiter.party) == 0) {
      unit.holders.push_back(waiter.party);
      for (const Waiter& other : unit.queue) count_dependent(*waiter.party, *other.party, 1);
    }
    got_one(*waiter.party);
  }

  void got_one(Party& party) {
    if (--party.missing > 0) return;
    pending_.erase(party.ticket);
    verdicts_.push_back({party.id, lock::Verdict::Kind::granted});
  }

  template <typename Predicate>
  std::vector<Waiter> take_off_queue(Unit& unit, Predicate chosen) {
    std::vector<Waiter> taken;
    std::ranges::copy_if(unit.queue, std::back_inserter(taken), chosen);
    std::erase_if(unit.queue, chosen);
    for (const Waiter& waiter : taken) {
      for (Party* holder : unit.holders) count_dependent(*holder, *waiter.party, -1);
    }
    return taken;
  }

  // Gives a free unit to one writer or to all readers, or lets its only holder upgrade.
  void hand_on(Unit& unit) {
    if (unit.queue.empty() || unit.holders.size() > 1) return;
    const Waiter best =
        unit.holders.empty() ? choose(unit.queue) : Waiter{unit.holders.front(), Mode::exclusive};
    const auto chosen = [&](const Waiter& waiter) {
      return best.mode == Mode::shared ? waiter.mode == Mode::shared : waiter.party == best.party;
    };
    for (const Waiter& waiter : take_off_queue(unit, chosen)) grant(unit, waiter);
  }

  Waiter choose(const std::vector<Waiter>& queue) {
    std::vector<Party*> readers;
    for (const Waiter& waiter : queue) {
      if (waiter.mode == Mode::shared) readers.push_back(waiter.party);
    }
    if (queue.size() == 1 || readers.size() == queue.size()) return queue.front();
    const bool ldsf = policy_ == lock::Policy::ldsf;
    const std::int64_t weight_of_readers = ldsf ? weigh(readers) : 0;
    const auto rank = [&](const Waiter& waiter) {
      const bool reads = waiter.mode == Mode::shared;
      return std::tuple(!ldsf ? 0 : -(reads ? weight_of_readers : weigh({waiter.party})), waiter.party->since,
                        reads != ldsf);
    };
    std::vector<decltype(rank(queue.front()))> ranks(queue.size());
    std::ranges::transform(queue, ranks.begin(), rank);
    return queue[std::ranges::min_element(ranks) - ranks.begin()];
  }

  void count_dependent(Party& holder, Party& waiter, int change) const {
    if (policy_ != lock::Policy::ldsf) return;
    const int units = holder.dependents[&waiter] += change;
    if (units == 0) holder.dependents.erase(&waiter);
  }

  // The size of the parties' dependency set, as it was when first asked for after the latest release.
  std::int64_t weigh(const std::vector<Party*>& parties) {
    const auto [known, added] = weights_.try_emplace(parties);
    if (!added) return known->second;
    std::vector<Party*> found = parties;
    ++search_;
    for (Party* party : found) party->seen = search_;
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const auto& [dependent, units] : found[next]->dependents) {
        if (std::exchange(dependent->seen, search_) != search_) found.push_back(dependent);
      }
    }
    return known->second = std::ssize(found);
  }

  Units units_of_;
  lock::Policy policy_;
  std::vector<Unit> units_;
  std::size_t in_use_ = 0;
  std::unordered_map<TaskId, Party> parties_;
  std::map<std::uint64_t, Party*> pending_;  // By ticket.
  std::uint64_t last_ticket_ = 0;
  std::vector<lock::Verdict> verdicts_;

  std::map<std::vector<Party*>, std::int64_t> weights_;
  std::uint64_t search_ = 0;
};

}  // namespace

std::unique_ptr<Locks> make_unit_locks(Units units, lock::Policy policy) {
  return std::make_unique<UnitLocks>(std::move(units), policy);
}

}  // namespace interlock::schedule
