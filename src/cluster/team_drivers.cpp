#include "cluster/team_drivers.hpp"

#include "cluster/dispatcher.hpp"
#include "cluster/job_format.hpp"

namespace interlock::cluster {
namespace {

using device::Job;
using device::Reply;
using Replies = std::vector<Reply>;

// Some of a job's calls, on their way to one place.
struct Share {
  std::vector<device::Call> calls;
  std::vector<std::size_t> places;
};

// A job whose replies come from several places.
struct Gathering {
  void take(const std::vector<std::size_t>& places, Replies part) {
    for (std::size_t i = 0; i < places.size(); ++i) replies[places[i]] = std::move(part.at(i));
    missing -= places.size();
    if (missing == 0) done(std::move(replies));
  }

  Replies replies;
  std::size_t missing;
  device::Driver::Done done;
};

constexpr std::int64_t kHere = 0;  // In place of a worker.

// By rendezvous hashing, so a device keeps its worker while others come and go, and under the next leader.
std::int64_t usual_worker(const Roster& roster, const std::string& device) {
  const auto crew =
      std::ranges::find_if(roster.crews, [&](const auto& one) { return one.region.contains(device); });
  if (crew == roster.crews.end()) return kHere;
  return std::ranges::max(crew->workers, {}, [&](std::int64_t worker) {
    return TextHash()(fmt::format("{} {}", worker, device));
  });
}

Reply still_running(device::Action action) {
  const bool asks = action == device::Action::probe;
  return {.outcome = asks ? device::Outcome::unknown : device::Outcome::failed,
          .message = "a worker is still carrying out an operation of the last leader",
          .untouched = !asks};
}

class TeamDriver final : public device::Driver, public std::enable_shared_from_this<TeamDriver> {
 public:
  TeamDriver(Loop& loop, device::Driver& local, Dispatcher& dispatcher)
      : loop_(loop), local_(local), dispatcher_(dispatcher) {}

  // The driver's own cap is for one machine.
  std::size_t cap(const device::Access& access) const override {
    return local_.cap(access) * std::max<std::size_t>(1, dispatcher_.roster()->workers.size());
  }
  bool needs_links() const override { return local_.needs_links(); }
  bool atomic_by_default() const override { return local_.atomic_by_default(); }

  void run(Job job, Done done) override {
    const std::shared_ptr<const Roster> roster = dispatcher_.roster();
    const bool alone = roster->crews.empty() && roster->busy.empty() && last_writers_.empty() && !job.atomic;
    if (alone || job.calls.empty()) return local_.run(std::move(job), std::move(done));
    std::vector<device::Call> calls = std::exchange(job.calls, {});
    const auto whole =
        std::make_shared<Gathering>(Gathering{Replies(calls.size()), calls.size(), std::move(done)});
    const bool must_wait = writes(job.action) || job.action == device::Action::probe;

    std::map<std::int64_t, Share> shares;  // By worker.
    for (std::size_t place = 0; place < calls.size(); ++place) {
      const std::string& name = calls[place].device;
      if (must_wait && roster->busy.contains(name)) {
        whole->take({place}, {still_running(job.action)});
        continue;
      }
      Share& share = shares[route(*roster, job.action, name)];
      share.calls.push_back(std::move(calls[place]));
      share.places.push_back(place);
    }
    for (auto& [worker, share] : shares) {
      Job part = job;
      part.calls = std::move(share.calls);
      send(worker, std::move(part), std::bind_front(&Gathering::take, whole, std::move(share.places)));
    }
  }

 private:
  // What follows up a write goes where the write went, since a driver may keep its session or its process.
  std::int64_t route(const Roster& roster, device::Action action, const std::string& device) {
    const bool follows_up =
        action != device::Action::perform && (writes(action) || action == device::Action::probe);
    const auto last = follows_up ? last_writers_.find(device) : last_writers_.end();
    if (last != last_writers_.end() && (last->second == kHere || roster.available.contains(last->second)))
      return last->second;
    const std::int64_t worker = usual_worker(roster, device);
    if (writes(action)) last_writers_[device] = worker;
    return worker;
  }

  // Calls `done` on the loop's thread.
  void send(std::int64_t worker, Job job, Done done) {
    const auto on_loop = [loop = &loop_, weak = weak_from_this()](std::function<void()> work) {
      loop->post([weak, work = std::move(work)] {
        if (!weak.expired()) work();
      });
    };
    if (worker == kHere) {
      return local_.run(std::move(job), [on_loop, done = std::move(done)](Replies replies) {
        on_loop([done, replies = std::move(replies)]() mutable { done(std::move(replies)); });
      });
    }
    const auto kept = std::make_shared<Job>(std::move(job));
    dispatcher_.submit(worker, kept,
                       [this, on_loop, kept, done = std::move(done)](std::optional<Replies> replies) {
                         on_loop([this, kept, done, replies = std::move(replies)]() mutable {
                           replies ? done(std::move(*replies)) : run(*kept, done);
                         });
                       });
  }

  Loop& loop_;
  device::Driver& local_;
  Dispatcher& dispatcher_;
  TextMap<std::int64_t> last_writers_;  // By device.
};

}  // namespace

device::Driver& TeamDrivers::choose(std::string_view device, const network::Attributes& attributes,
                                    const device::Function& function, const device::Access& access) {
  device::Driver& local = local_.choose(device, attributes, function, access);
  std::shared_ptr<device::Driver>& driver = drivers_[&local];
  if (!driver) driver = std::make_shared<TeamDriver>(loop_, local, dispatcher_);
  return *driver;
}

}  // namespace interlock::cluster
