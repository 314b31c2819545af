#include "cluster/lease.hpp"

#include <nlohmann/json.hpp>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "cluster/restart.hpp"

namespace interlock::cluster {
namespace {

using remote::Fence;

std::string label_of(std::int64_t epoch) { return fmt::format("interlock {}", epoch); }

}  // namespace

std::vector<LeaseRow> LeaseWatch::look(store::Sql& sql) {
  std::vector<LeaseRow> leases;
  const Duration asked = Fence::clock();
  sql.query("SELECT * FROM leases ORDER BY epoch", {}, [&](store::Row row) {
    leases.push_back({std::string(row[0].text), row[1].integer, row[2].integer, std::string(row[3].text),
                      std::string(row[4].text)});
  });
  const Duration answered = Fence::clock();
  std::map<std::int64_t, Sighting> earlier = std::exchange(seen_, {});
  for (LeaseRow& lease : leases) {
    const auto last = earlier.find(lease.epoch);
    const bool still = last != earlier.end() && last->second.beat == lease.beat;
    seen_[lease.epoch] = still ? last->second : Sighting{lease.beat, answered};
    lease.lapsed = asked - seen_[lease.epoch].since >= kLapse;
  }
  return leases;
}

Json report_team(store::Sql& sql) {
  Json team = {{"store", sql.name()},
               {"workers", Json::array()},
               {"version", sql.integer("SELECT max(number) FROM versions")}};
  for (const LeaseRow& lease : LeaseWatch().look(sql)) {
    if (lease.name == kLeaderLease) {
      team.update({{"leader", Json::parse(lease.about)}, {"epoch", lease.epoch}});
    } else {
      team["workers"].push_back(Json::parse(lease.about));
    }
  }
  return team;
}

void revoke(store::Sql& sql, const LeaseRow& lease) {
  sql.query(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
      " AND usename = current_user AND application_name = convert_from($1, 'UTF8')",
      {label_of(lease.epoch)});
  sql.query("DELETE FROM leases WHERE epoch = $1 AND beat = $2", {lease.epoch, lease.beat});
}

std::unique_ptr<Lease> Lease::take(const store::Address& address, store::Sql& sql, const LeaseRow& wanted) {
  const std::int64_t epoch = sql.integer(
      "INSERT INTO leases (name, holder, about) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING epoch",
      {wanted.name, wanted.holder, wanted.about});
  return std::unique_ptr<Lease>(epoch == 0 ? nullptr : new Lease(address, epoch));
}

// A beat need not wait for the disk: one that is lost only makes the row look as if it had changed.
Lease::Lease(store::Address address, std::int64_t epoch)
    : address_(std::move(address)),
      epoch_(epoch),
      sql_(std::make_unique<store::Postgres>(
          address_,
          store::Postgres::Options{.label = label_of(epoch), .durable = false, .patience = kTerm})) {
  beat();
  heart_ = std::jthread([this](const std::stop_token& stop) {
    try {
      const Fence fence;
      while (sleep_unless(stop, kBeat)) beat();
    } catch (const Error& error) {
      restart(error.what());
    }
  });
}

Lease::~Lease() {
  heart_ = {};
  Fence::lift();
  try {
    sql_->query("DELETE FROM leases WHERE epoch = $1", {epoch_});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): then it lapses.
  }
}

std::unique_ptr<store::Postgres> Lease::connect(bool durable, std::string_view turns) const {
  std::string guard = fmt::format("SELECT require_lease({})", epoch_);
  if (!turns.empty()) guard += fmt::format(", pg_advisory_xact_lock(hashtext('interlock {}'))", turns);
  return std::make_unique<store::Postgres>(
      address_, store::Postgres::Options{
                    .label = label_of(epoch_), .guard = guard, .durable = durable, .on_lost = restart});
}

void Lease::beat() {
  const Duration sent = Fence::clock();
  if (sql_->integer("UPDATE leases SET beat = beat + 1 WHERE epoch = $1 RETURNING beat", {epoch_}) == 0)
    fail(Error::Kind::unavailable, "the lease has passed to another");
  Fence::hold_until(sent + kTerm, restart_at_once);
}

}  // namespace interlock::cluster
