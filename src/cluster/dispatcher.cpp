#include "cluster/dispatcher.hpp"

#include "base/error.hpp"
#include "cluster/job_format.hpp"
#include "cluster/team_key.hpp"
#include "store/sql_store.hpp"

namespace interlock::cluster {
namespace {

const store::Table kOperations = {"operations", {"epoch", "number", "addressee", "writes", "job"}, 2, true};

// A JSON array, which a later leader can read whatever its key.
std::string devices_written_by(const device::Job& job) {
  Json devices = Json::array();
  if (writes(job.action))
    std::ranges::transform(job.calls, std::back_inserter(devices), &device::Call::device);
  return to_text(devices);
}

std::vector<Roster::Crew> crews_of(const std::map<std::string, std::vector<std::int64_t>>& by_pattern) {
  std::vector<Roster::Crew> crews;
  crews.reserve(by_pattern.size());
  for (const auto& [pattern, workers] : by_pattern)
    crews.push_back({region::Region::from_pattern(pattern), workers});
  std::ranges::stable_sort(crews, std::greater(),
                           [](const Roster::Crew& crew) { return crew.region.pattern().size(); });
  return crews;
}

}  // namespace

Dispatcher::Dispatcher(const Lease& lease, std::string key, FileMirror& files, Log log)
    : epoch_(lease.epoch()),
      key_(std::move(key)),
      files_(files),
      log_(std::move(log)),
      sql_(lease.connect(true)) {
  sql_->query("LISTEN answers");
  // From here on, no worker can begin what an earlier leader asked for.
  sql_->query("DELETE FROM operations WHERE epoch < $1 AND worker IS NULL", {epoch_});
  sql_->query("DELETE FROM newcomers");
  files_.pull(*sql_);
  survey();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Dispatcher::~Dispatcher() {
  thread_.request_stop();
  loop_.post([] {});
}

std::shared_ptr<const Roster> Dispatcher::roster() const {
  const std::scoped_lock lock(mutex_);
  return roster_;
}

void Dispatcher::submit(std::int64_t worker, std::shared_ptr<const device::Job> job, Done done) {
  loop_.post([this, sent = Sent{worker, std::move(job), std::move(done)}] { unsent_.push_back(sent); });
}

void Dispatcher::run(const std::stop_token& stop) {
  try {
    for (Duration surveyed = remote::Fence::clock(); !stop.stop_requested();) {
      loop_.turn(*sql_, kBeat / 2);
      if (!sent_.empty()) take_answers();
      if (!unsent_.empty()) enqueue(std::exchange(unsent_, {}));
      if (remote::Fence::clock() - surveyed < kBeat / 2) continue;
      survey();
      surveyed = remote::Fence::clock();
    }
    files_.push(*sql_, true);
  } catch (const std::exception& error) {
    restart(error.what());
  }
}

void Dispatcher::enqueue(std::vector<Sent> jobs) {
  files_.push(*sql_, true);
  sql_->transact([&] {
    for (Sent& sent : jobs) {
      const device::Job& job = *sent.job;
      if (stored_libraries_.insert(job.library->digest()).second)
        store::put_library(*sql_, job.library->digest(), job.library->files());
      sql_->put(kOperations, store::Values{epoch_, ++last_number_, sent.worker, devices_written_by(job),
                                           seal(key_, encode_job(job))});
      sent_.emplace(last_number_, std::move(sent));
    }
    sql_->query("NOTIFY operations");
  });
}

void Dispatcher::take_answers() {
  std::map<std::int64_t, std::vector<device::Reply>> answers;
  sql_->query("DELETE FROM operations WHERE epoch = $1 AND answer IS NOT NULL RETURNING number, answer",
              {epoch_},
              [&](store::Row row) { answers[row[0].integer] = decode_replies(unseal(key_, row[1].text)); });
  if (!answers.empty()) files_.pull(*sql_);
  for (auto& [number, replies] : answers) sent_.extract(number).mapped().done(std::move(replies));
}

void Dispatcher::survey() {
  const auto next = std::make_shared<Roster>();
  std::map<std::string, std::vector<std::int64_t>> by_pattern;
  for (const LeaseRow& lease : watch_.look(*sql_)) {
    if (lease.name == kLeaderLease) continue;
    if (lease.lapsed) {
      log_(fmt::format("lost the worker {}", lease.about));
      revoke(*sql_, lease);
      continue;
    }
    const Json& about = next->workers.emplace_back(Json::parse(lease.about));
    if (about.contains("leaving")) continue;
    next->available.insert(lease.epoch);
    by_pattern[about.at("region")].push_back(lease.epoch);
  }
  const std::shared_ptr<const Roster> last = roster();
  next->crews = next->available == last->available ? last->crews : crews_of(by_pattern);
  if (inherits_) {
    sql_->query(
        "DELETE FROM operations WHERE epoch < $1"
        " AND (answer IS NOT NULL OR worker NOT IN (SELECT epoch FROM leases))",
        {epoch_});
    inherits_ = false;
    sql_->query("SELECT writes FROM operations WHERE epoch < $1", {epoch_}, [&](store::Row row) {
      inherits_ = true;
      for (const Json& device : Json::parse(row[0].text)) next->busy.insert(device.get<std::string>());
    });
  }
  {
    const std::scoped_lock lock(mutex_);
    roster_ = next;
  }
  if (!sent_.empty()) write_off(*next);
  answer_newcomers(*sql_, key_);
  files_.push(*sql_, true);
}

// Ends the jobs that their worker will never claim, and those that it had when it was lost.
void Dispatcher::write_off(const Roster& roster) {
  std::set<std::int64_t> gone;
  for (const auto& entry : sent_) {
    if (!roster.available.contains(entry.second.worker)) gone.insert(entry.second.worker);
  }
  if (gone.empty()) return;
  std::map<std::int64_t, bool> begun;
  const auto note = [&](store::Row row) { begun[row[0].integer] = row[1].integer != 0; };
  for (const std::int64_t worker : gone) {
    sql_->query(
        "DELETE FROM operations WHERE epoch = $1 AND addressee = $2 AND worker IS NULL"
        " RETURNING number, worker",
        {epoch_, worker}, note);
  }
  sql_->query(
      "DELETE FROM operations WHERE epoch = $1 AND answer IS NULL AND worker IS NOT NULL"
      " AND worker NOT IN (SELECT epoch FROM leases) RETURNING number, worker",
      {epoch_}, note);
  for (const auto& [number, was_begun] : begun) {
    const Sent sent = std::move(sent_.extract(number).mapped());
    const device::Reply doubt = {.outcome = device::Outcome::unknown, .message = "its worker was lost"};
    sent.done(was_begun && writes(sent.job->action)
                  ? std::optional(std::vector(sent.job->calls.size(), doubt))
                  : std::nullopt);
  }
}

}  // namespace interlock::cluster
