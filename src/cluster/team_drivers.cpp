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
    if ((missing -= places.size()) == 0) done(std::move(replies));
  }

  Replies replies;
  std::size_t missing;
  device::Driver::Done done;
};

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
    if (job.calls.empty() || (roster->crews.empty() && roster->busy.empty()))
      return local_.run(std::move(job), std::move(done));
    std::vector<device::Call> calls = std::exchange(job.calls, {});
    const auto whole =
        std::make_shared<Gathering>(Gathering{Replies(calls.size()), calls.size(), std::move(done)});
    const bool must_wait = writes(job.action) || job.action == device::Action::probe;

    // By crew, which is null for this machine, and by turn within the crew.
    std::map<std::pair<const Roster::Crew*, std::size_t>, Share> shares;
    std::map<const Roster::Crew*, std::size_t> dealt;
    for (std::size_t place = 0; place < calls.size(); ++place) {
      const std::string& name = calls[place].device;
      if (must_wait && roster->busy.contains(name)) {
        whole->take({place}, {still_running(job.action)});
        continue;
      }
      const auto found =
          std::ranges::find_if(roster->crews, [&](const auto& crew) { return crew.region.contains(name); });
      const Roster::Crew* const crew = found == roster->crews.end() ? nullptr : &*found;
      Share& share = shares[{crew, crew == nullptr ? 0 : dealt[crew]++ % crew->size}];
      share.calls.push_back(std::move(calls[place]));
      share.places.push_back(place);
    }
    for (auto& [where, share] : shares) {
      Job part = job;
      part.calls = std::move(share.calls);
      send(where.first, std::move(part), std::bind_front(&Gathering::take, whole, std::move(share.places)));
    }
  }

 private:
  // Calls `done` on the loop's thread.
  void send(const Roster::Crew* crew, Job job, Done done) {
    const auto on_loop = [loop = &loop_, weak = weak_from_this()](std::function<void()> work) {
      loop->post([weak, work = std::move(work)] {
        if (!weak.expired()) work();
      });
    };
    if (crew == nullptr) {
      return local_.run(std::move(job), [on_loop, done = std::move(done)](Replies replies) {
        on_loop([done, replies = std::move(replies)]() mutable { done(std::move(replies)); });
      });
    }
    const auto kept = std::make_shared<Job>(std::move(job));
    dispatcher_.submit(crew->region.pattern(), kept,
                       [this, on_loop, kept, done = std::move(done)](std::optional<Replies> replies) {
                         on_loop([this, kept, done, replies = std::move(replies)]() mutable {
                           replies ? done(std::move(*replies)) : run(*kept, done);
                         });
                       });
  }

  Loop& loop_;
  device::Driver& local_;
  Dispatcher& dispatcher_;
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
