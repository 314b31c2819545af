#include "remote/backend.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "remote/fence.hpp"

namespace interlock::remote {
namespace {

using device::Action;
using device::Outcome;
using device::Reply;

struct Batch {
  device::Job job;
  device::Driver::Done done;
  Secrets secrets;
  std::vector<Reply> replies;
  std::size_t started = 0;
  std::size_t finished = 0;
};

Reply serve_call(Backend& backend, const Batch& batch, const device::Call& call) {
  const device::Job& job = batch.job;
  Secrets secrets = batch.secrets;
  Request request = {job, call, secrets, Endpoint(call.device, call.record.attributes, *job.access, secrets),
                     deadline_in(job.function.timeout)};
  Reply reply;
  try {
    const Fence fence;
    backend.serve(request, reply);
  } catch (const std::exception& error) {
    const bool in_doubt = request.sent && dynamic_cast<const NoAnswer*>(&error) != nullptr;
    reply.outcome = in_doubt || job.action == Action::probe ? Outcome::unknown : Outcome::failed;
    reply.message = error.what();
    reply.untouched = !request.sent;
  }
  for (std::string* text : {&reply.message, &reply.output, &reply.commands}) {
    if (text->empty()) continue;
    // A device can show a secret that an earlier task gave it.
    secrets.hide_referenced(call.record.attributes);
    *text = secrets.mask(*text);
  }
  return reply;
}

// Shared with the threads, so that a driver can go without waiting for a device to answer.
struct Crew {
  std::unique_ptr<Backend> backend;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::shared_ptr<Batch>> queue;
  std::size_t waiting_calls = 0;
  std::size_t threads = 0;
  std::size_t busy = 0;
  bool stopped = false;

  void work() {
    constexpr Duration kPatience = std::chrono::seconds(30);
    std::unique_lock lock(mutex);
    while (changed.wait_for(lock, kPatience, [&] { return stopped || !queue.empty(); }) && !stopped) {
      // Jobs take turns, so that a small one does not wait behind a fleet.
      const auto batch = queue.front();
      queue.pop_front();
      const std::size_t index = batch->started++;
      if (batch->started < batch->replies.size()) queue.push_back(batch);
      --waiting_calls;
      ++busy;
      lock.unlock();
      batch->replies[index] = serve_call(*backend, *batch, batch->job.calls[index]);
      lock.lock();
      --busy;
      if (++batch->finished == batch->replies.size()) finish(*batch, lock);
    }
    --threads;
    changed.notify_all();
  }

  // Counts as not busy, so the driver's destructor waits for it.
  void finish(Batch& batch, std::unique_lock<std::mutex>& lock) const {
    if (stopped) return;
    lock.unlock();
    std::exchange(batch.done, nullptr)(std::move(batch.replies));
    lock.lock();
  }
};

class ThreadedDriver final : public device::Driver {
 public:
  explicit ThreadedDriver(std::unique_ptr<Backend> backend) { crew_->backend = std::move(backend); }

  ~ThreadedDriver() override {
    std::unique_lock lock(crew_->mutex);
    crew_->stopped = true;
    crew_->changed.notify_all();
    crew_->changed.wait(lock, [&] { return crew_->threads == crew_->busy; });
    if (crew_->threads == 0) crew_->backend.reset();
  }

  std::size_t cap(const device::Access& access) const override { return max_connections(access); }
  bool needs_links() const override { return crew_->backend->needs_links(); }
  bool atomic_by_default() const override { return crew_->backend->atomic_by_default(); }

  void run(device::Job job, Done done) override {
    const std::size_t calls = job.calls.size();
    if (calls == 0) return done({});
    const std::size_t limit = cap(*job.access);
    if (!secrets_ || &secrets_->access() != job.access.get()) secrets_.emplace(job.access);
    const std::scoped_lock lock(crew_->mutex);
    crew_->queue.push_back(std::make_shared<Batch>(
        Batch{std::move(job), std::move(done), *secrets_, std::vector<Reply>(calls)}));
    crew_->waiting_calls += calls;
    for (; crew_->threads < std::min(limit, crew_->busy + crew_->waiting_calls); ++crew_->threads) {
      std::thread([crew = crew_] { crew->work(); }).detach();
    }
    for (std::size_t woken = 0; woken < calls; ++woken) crew_->changed.notify_one();
  }

 private:
  std::shared_ptr<Crew> crew_ = std::make_shared<Crew>();
  std::optional<Secrets> secrets_;  // The last caller's, whose next job is likely to need the same.
};

}  // namespace

const Json& Request::recipe(const device::Function& function) const {
  static const Json kNone;
  for (const std::string& key : {endpoint.text("platform"), endpoint.driver(), std::string("any")}) {
    if (function.run.contains(key)) return function.run[key];
  }
  return kNone;
}

std::unique_ptr<device::Driver> make_driver(std::unique_ptr<Backend> backend) {
  return std::make_unique<ThreadedDriver>(std::move(backend));
}

}  // namespace interlock::remote
