#pragma once

#include "cluster/crypto.hpp"
#include "cluster/home.hpp"
#include "cluster/lease.hpp"

namespace interlock::cluster {

// A server that would lead its team.
class Candidate {
 public:
  // `lock` is the workspace's, which it holds. `url` is where it listens, or empty.
  Candidate(workspace::Workspace workspace, Membership membership, const Descriptor& lock,
            std::string_view url);

  // Takes the leader's lease if that is free or has lapsed. Call it about every kLookEvery. An `unavailable`
  // error may pass; any other will not.
  std::unique_ptr<Lease> try_to_lead();

  // Why the last try came to nothing.
  const std::string& obstacle() const { return obstacle_; }

  // Whether it has seen another leader renew the lease.
  bool has_seen_a_leader() const { return seen_a_leader_; }

  static constexpr Duration kLookEvery{50};

 private:
  std::unique_ptr<Lease> look();
  bool may_do_without_key();

  workspace::Workspace workspace_;
  Membership membership_;
  LeaseRow wanted_;
  std::unique_ptr<store::Postgres> sql_;
  LeaseWatch watch_;
  Mailbox mailbox_;
  std::string obstacle_;
  std::optional<LeaseRow> last_seen_;
  bool seen_a_leader_ = false;
  std::optional<Duration> keyless_since_;
};

// {"host", "pid"} of this process.
Json about_this_process();

}  // namespace interlock::cluster
