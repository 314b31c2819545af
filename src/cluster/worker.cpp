#include "cluster/worker.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "cluster/candidate.hpp"
#include "cluster/database_loop.hpp"
#include "cluster/job_format.hpp"
#include "cluster/private_files.hpp"
#include "cluster/team_key.hpp"
#include "cluster/versions.hpp"
#include "store/schema.hpp"
#include "store/sql_store.hpp"

namespace interlock::cluster {
namespace {

class Worker {
 public:
  Worker(const WorkerSetup& setup, std::unique_ptr<Lease> lease, std::string key, Json about)
      : setup_(setup),
        lease_(std::move(lease)),
        key_(std::move(key)),
        about_(std::move(about)),
        sql_(lease_->connect(true)),
        answers_(lease_->connect(false)),
        files_(setup.workspace, key_, setup.log),
        drivers_(setup.make_drivers(loop_, [this] { return lease_->connect(false, "simulated"); })) {}

  void run(const std::atomic<bool>& stopping) {
    sql_->query("LISTEN operations");
    while (!stopping) {
      while (running_ < capacity_ && claim()) {
      }
      loop_.turn(*sql_, kBeat);
      look_after_key();
    }
    about_["leaving"] = true;
    sql_->query("UPDATE leases SET about = $1 WHERE epoch = $2", {to_text(about_), lease_->epoch()});
    while (running_ > 0) loop_.turn(*sql_, kBeat);
  }

 private:
  struct Ticket {
    std::int64_t epoch = 0;
    std::int64_t number = 0;
  };

  // The claim is durable before the job starts, so that any later leader knows of it. It is for this leader's
  // jobs only, and is sure of the key that they were sealed with.
  bool claim() {
    Ticket ticket;
    std::string sealed;
    sql_->query(
        "UPDATE operations SET worker = $1 WHERE (epoch, number) = (SELECT epoch, number FROM operations"
        "  WHERE epoch = (SELECT epoch FROM leases WHERE name = 'leader') AND worker IS NULL"
        "  AND addressee = $1"
        "  AND EXISTS (SELECT FROM leases WHERE epoch = $1) AND EXISTS (SELECT FROM facts WHERE value = $2)"
        "  ORDER BY number LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING epoch, number, job",
        {lease_->epoch(), key_digest_}, [&](store::Row row) {
          ticket = {row[0].integer, row[1].integer};
          sealed = row[2].text;
        });
    if (ticket.number != 0) start(ticket, decode_job(unseal(key_, sealed)));
    return ticket.number != 0;
  }

  void start(Ticket ticket, SentJob sent) {
    device::Job& job = sent.job;
    running_ += job.calls.size();
    const auto done = [this, ticket](std::vector<device::Reply> replies) {
      loop_.post([this, ticket, replies = std::move(replies)] { answer(ticket, replies); });
    };
    try {
      files_.pull(*sql_);
      catch_up(setup_.workspace, *sql_, version_);
      job.library = library(sent.library);
      job.access = access(std::move(sent.settings));
      const device::Call& first = job.calls.front();
      device::Driver& driver =
          drivers_->choose(first.device, first.record.attributes, job.function, *job.access);
      capacity_ = driver.cap(*job.access);
      driver.run(std::move(job), done);
    } catch (const std::exception& error) {
      const auto outcome =
          job.action == device::Action::probe ? device::Outcome::unknown : device::Outcome::failed;
      done(std::vector(job.calls.size(),
                       device::Reply{.outcome = outcome, .message = error.what(), .untouched = true}));
    }
  }

  void answer(Ticket ticket, const std::vector<device::Reply>& replies) {
    files_.push(*answers_, false);
    answers_->query(
        "WITH answered AS (UPDATE operations SET answer = $1, job = '' WHERE epoch = $2 AND number = $3)"
        " SELECT pg_notify('answers', '')",
        {seal(key_, encode_replies(replies)), ticket.epoch, ticket.number});
    running_ -= replies.size();
  }

  // Tasks that began under different versions may take turns.
  std::shared_ptr<const device::Library> library(const std::string& digest) {
    constexpr std::size_t kMostLibraries = 4;
    if (const auto found = libraries_.find(digest); found != libraries_.end()) return found->second;
    if (libraries_.size() == kMostLibraries) libraries_.clear();
    return libraries_[digest] = std::make_shared<device::Library>(store::read_library(*sql_, digest));
  }

  // Drivers fetch a secret once for each access, so one lasts only a little while.
  std::shared_ptr<const device::Access> access(Json settings) {
    settings.erase("python");
    if (version_.settings.contains("python")) settings["python"] = version_.settings["python"];
    if (!access_ || access_->settings != settings || loop_.now() - access_made_ > kBeat) {
      access_ = std::make_shared<device::Access>(
          device::Access{setup_.workspace.root(), std::move(settings), own_environment()});
      access_made_ = loop_.now();
    }
    return access_;
  }

  void look_after_key() {
    if (remote::Fence::clock() - key_checked_ < kBeat) return;
    key_checked_ = remote::Fence::clock();
    const bool current = sql_->format(store::migrations()) > 0 && store::fact(*sql_, "key") == key_digest_;
    if (current) return answer_newcomers(*sql_, key_);
    if (running_ == 0) restart("the team has a new key");
  }

  const WorkerSetup& setup_;
  std::unique_ptr<Lease> lease_;
  remote::Fence fence_;
  std::string key_;
  std::string key_digest_ = hex_digest(key_);
  Duration key_checked_{0};
  Json about_;
  std::unique_ptr<store::Postgres> sql_;
  std::unique_ptr<store::Postgres> answers_;
  FileMirror files_;
  Version version_;
  TextMap<std::shared_ptr<const device::Library>> libraries_;  // By digest.
  std::shared_ptr<const device::Access> access_;
  Time access_made_;
  std::size_t running_ = 0;  // Calls.
  std::size_t capacity_ = 1;
  DatabaseLoop loop_;
  std::unique_ptr<device::Drivers> drivers_;
};

// Throws an `unavailable` error until the database is there and the key is here.
std::unique_ptr<Worker> enlist(const WorkerSetup& setup, const Mailbox& mailbox) {
  store::Postgres sql(setup.membership.address, {.patience = kTerm});
  require_own_store(sql, setup.membership);
  std::optional<std::string> key = seek_key(setup.workspace, sql, mailbox);
  if (!key) fail(Error::Kind::unavailable, "waiting for a member to hand over the team's key");
  Json about = about_this_process();
  about["region"] = setup.region.pattern();
  const LeaseRow wanted = {.name = "worker " + to_hex(random_bytes(16)), .about = to_text(about)};
  return std::make_unique<Worker>(setup, Lease::take(setup.membership.address, sql, wanted), std::move(*key),
                                  about);
}

}  // namespace

void work_for_team(const WorkerSetup& setup, const std::atomic<bool>& stopping) {
  const Mailbox mailbox;
  std::unique_ptr<Worker> worker;
  for (std::string obstacle; !worker && !stopping;) {
    try {
      worker = enlist(setup, mailbox);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::unavailable) throw;
      if (std::exchange(obstacle, error.what()) != error.what()) setup.log(obstacle);
      std::this_thread::sleep_for(kBeat);
    }
  }
  if (!worker) return;
  setup.log(fmt::format("working for {} on {}", setup.membership.address.name(), setup.region.pattern()));
  try {
    worker->run(stopping);
  } catch (const std::exception& error) {
    restart(error.what());  // Giving up the lease would say that its calls had ended.
  }
}

}  // namespace interlock::cluster
