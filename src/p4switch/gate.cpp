#include "p4switch/gate.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "p4switch/judge.hpp"

namespace interlock::p4switch {
namespace {

class Gate final : public device::Driver {
 public:
  Gate(Loop& loop, device::Driver& inner) : loop_(loop), inner_(inner) {}

  std::size_t cap(const device::Access& access) const override { return inner_.cap(access); }
  bool needs_links() const override { return inner_.needs_links(); }
  bool atomic_by_default() const override { return inner_.atomic_by_default(); }

  void run(device::Job job, Done done) override {
    const bool loads = job.action == device::Action::propose &&
                       std::ranges::any_of(job.calls, [&](const device::Call& call) {
                         return program_for(job, call).has_value();
                       });
    if (!loads && job.action != device::Action::read) return inner_.run(std::move(job), std::move(done));
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::make_shared<Case>(Case{std::move(job), std::move(done)}));
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
    changed_.notify_one();
  }

 private:
  struct Case {
    device::Job job;
    Done done;
    std::vector<Ruling> rulings;
  };

  void work(const std::stop_token& stop) {
    Judge judge;
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
      std::shared_ptr<Case> next = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      next->rulings = judge.rule(next->job);
      loop_.post([this, next = std::move(next), alive = std::weak_ptr(alive_)] {
        if (!alive.expired()) conclude(*next);
      });
      lock.lock();
    }
  }

  void conclude(Case& judged) {
    std::vector<device::Call>& calls = judged.job.calls;
    const bool only_asks = judged.job.action == device::Action::read;
    std::vector<device::Reply> replies(calls.size());
    std::vector<device::Call> admitted;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Ruling& ruling = judged.rulings[i];
      if (!ruling.passed) {
        replies[i].outcome = device::Outcome::failed;
        replies[i].message = ruling.reason;
        replies[i].untouched = replies[i].refused = true;
      } else if (only_asks) {
        replies[i].outcome = device::Outcome::unchanged;
        replies[i].output = ruling.reason;
      } else {
        if (!ruling.image.empty()) calls[i].record.notes.set(kImageNote, ruling.image);
        admitted.push_back(std::move(calls[i]));
        places.push_back(i);
      }
    }
    if (admitted.empty()) return judged.done(std::move(replies));
    calls = std::move(admitted);
    inner_.run(std::move(judged.job),
               [replies, places, done = std::move(judged.done)](std::vector<device::Reply> own) mutable {
                 for (std::size_t i = 0; i < places.size(); ++i) replies[places[i]] = std::move(own[i]);
                 done(std::move(replies));
               });
  }

  Loop& loop_;
  device::Driver& inner_;
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::shared_ptr<Case>> waiting_;
  std::jthread thread_;  // Last, so that it ends before what it uses.
};

}  // namespace

bool is_gated(const device::Function& function) {
  return function.name == "upgrade" || (function.name == "p4_cost" && function.kind == rollback::Kind::test);
}

std::unique_ptr<device::Driver> make_gate(Loop& loop, device::Driver& inner) {
  return std::make_unique<Gate>(loop, inner);
}

}  // namespace interlock::p4switch
