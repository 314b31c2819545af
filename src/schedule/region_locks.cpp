#include "schedule/locks.hpp"

namespace interlock::schedule {
namespace {

class RegionLocks final : public Locks {
 public:
  RegionLocks(const Trace& trace, const region::NameIndex& devices, lock::Policy policy)
      : trace_(trace), table_(devices, policy) {}

  void request(lock::TaskId task, const std::vector<Trace::Claim>& claims, Time arrival, Time now) override {
    table_.enter(task,
                 {.name = trace_.tasks[task].name, .since = arrival, .urgent = trace_.tasks[task].urgent});
    std::vector<lock::Claim> regions;
    regions.reserve(claims.size());
    for (const Trace::Claim& claim : claims) regions.push_back({trace_.regions[claim.region], claim.mode});
    table_.request(task, std::move(regions), now, std::nullopt);
  }

  void leave(lock::TaskId task, Time now, bool completed) override { table_.leave(task, now, completed); }
  std::vector<lock::Verdict> take_verdicts() override { return table_.take_verdicts(); }
  std::optional<Time> next_tick() const override { return table_.next_tick(); }
  void tick(Time now) override { table_.tick(now); }
  std::size_t count() const override { return table_.region_count(); }

 private:
  const Trace& trace_;
  lock::Table table_;
};

}  // namespace

std::unique_ptr<Locks> make_region_locks(const Trace& trace, const region::NameIndex& devices,
                                         lock::Policy policy) {
  return std::make_unique<RegionLocks>(trace, devices, policy);
}

}  // namespace interlock::schedule
