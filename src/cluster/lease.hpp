#pragma once

#include <map>
#include <memory>
#include <optional>
#include <thread>

#include "base/json.hpp"
#include "remote/fence.hpp"
#include "store/postgres.hpp"

// The leader and each worker hold a lease: a row of `leases`, whose `beat` they keep raising. A holder stops
// kTerm after it sent the last beat that was acknowledged. Others wait for longer than that, from when they
// first saw the beat, before they take the lease away. So no two clocks need agree on the time, only roughly
// on its rate. Each taking of a lease has a new epoch, which every write of its holder checks.

namespace interlock::cluster {

inline constexpr Duration kBeat{250};
inline constexpr Duration kTerm{3250};
inline constexpr Duration kLapse{3500};

inline constexpr std::string_view kLeaderLease = "leader";

struct LeaseRow {
  std::string name;
  std::int64_t epoch = 0;
  std::int64_t beat = 0;
  std::string holder;  // Equal for two processes only if the first is sure to have ended.
  std::string about;   // A JSON object, for people and for routing.
  bool lapsed = false;
};

// Tells which leases have lapsed, by looking at them again and again.
class LeaseWatch {
 public:
  std::vector<LeaseRow> look(store::Sql& sql);

 private:
  struct Sighting {
    std::int64_t beat;
    Duration since;
  };

  std::map<std::int64_t, Sighting> seen_;  // By epoch.
};

// {"store", "epoch", "leader", "workers", "version"}, as the leases have it. With no leader, two are missing.
Json report_team(store::Sql& sql);

// Takes away a lease whose holder has stopped, unless it has changed since it was seen. It first ends the
// holder's sessions, whose unfinished transactions would hold this up.
void revoke(store::Sql& sql, const LeaseRow& lease);

// A lease that this process holds until destruction. If it runs out, or any of
// its connections is lost, the process restarts.
class Lease {
 public:
  // Nothing if another holds the name.
  static std::unique_ptr<Lease> take(const store::Address& address, store::Sql& sql, const LeaseRow& wanted);

  // Gives it up, so that the next holder need not wait.
  ~Lease();

  std::int64_t epoch() const { return epoch_; }

  // A connection whose transactions fail unless the lease is still held. They wait for one another if they
  // give the same `turns`.
  std::unique_ptr<store::Postgres> connect(bool durable, std::string_view turns = "") const;

 private:
  Lease(store::Address address, std::int64_t epoch);

  void beat();

  store::Address address_;
  std::int64_t epoch_;
  std::unique_ptr<store::Postgres> sql_;
  std::jthread heart_;
};

}  // namespace interlock::cluster
