#include "cluster/candidate.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <nlohmann/json.hpp>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "cluster/team_key.hpp"
#include "store/schema.hpp"

namespace interlock::cluster {
namespace {

// Whoever has locked the same file since the same boot is sure that the last to lock it has ended. So a
// server that is started again need not wait for its own old lease.
std::string holder_of(const Descriptor& lock) {
  struct stat file{};
  if (::fstat(lock.get(), &file) != 0) fail_system("cannot look at the workspace's lock");
  const std::string boot = read_file("/proc/sys/kernel/random/boot_id");
  return hex_digest(
      fmt::format("{} {} {} {}", about_this_process().value("host", ""), boot, file.st_dev, file.st_ino));
}

std::string describe_leader(const LeaseRow& leader) {
  const Json about = Json::parse(leader.about);
  return fmt::format("the leader is process {} on {}{}{}", about.value("pid", 0), about.value("host", ""),
                     about.contains("url") ? ", at " : "", about.value("url", ""));
}

}  // namespace

Json about_this_process() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), HOST_NAME_MAX);
  return {{"host", host.data()}, {"pid", ::getpid()}};
}

Candidate::Candidate(workspace::Workspace workspace, Membership membership, const Descriptor& lock,
                     std::string_view url)
    : workspace_(std::move(workspace)), membership_(std::move(membership)) {
  Json about = about_this_process();
  if (!url.empty()) about["url"] = url;
  wanted_ = {.name = std::string(kLeaderLease), .holder = holder_of(lock), .about = to_text(about)};
}

std::unique_ptr<Lease> Candidate::try_to_lead() {
  try {
    if (!sql_) {
      sql_ =
          std::make_unique<store::Postgres>(membership_.address, store::Postgres::Options{.patience = kTerm});
      require_own_store(*sql_, membership_);
    }
    return look();
  } catch (const Error& error) {
    sql_.reset();
    watch_ = {};  // The next connection may reach another replica, with other rows.
    obstacle_ = error.what();
    throw;
  }
}

std::unique_ptr<Lease> Candidate::look() {
  const bool has_key = seek_key(workspace_, *sql_, mailbox_).has_value();
  for (const LeaseRow& lease : watch_.look(*sql_)) {
    if (lease.name != kLeaderLease) continue;
    if (!lease.lapsed && lease.holder != wanted_.holder) {
      seen_a_leader_ |= last_seen_ && last_seen_->beat != lease.beat;
      last_seen_ = lease;
      keyless_since_.reset();
      obstacle_ = describe_leader(lease);
      return nullptr;
    }
    revoke(*sql_, lease);
  }
  if (!has_key && !may_do_without_key()) return nullptr;
  require_own_store(*sql_, membership_);
  obstacle_ = "another server has just taken the lead";
  return Lease::take(membership_.address, *sql_, wanted_);
}

// A worker may yet answer.
bool Candidate::may_do_without_key() {
  obstacle_ = "it is waiting for the key of the team's secrets";
  if (!keyless_since_ && !holds_secrets(*sql_)) return true;
  if (!keyless_since_) keyless_since_ = remote::Fence::clock();
  if (remote::Fence::clock() - *keyless_since_ < 4 * kBeat) return false;
  fail(Error::Kind::refused,
       "the team's secrets are sealed with a key that this workspace lacks, and no member is running to "
       "hand it over; copy .interlock/vault.key here from one, or restore a backup");
}

}  // namespace interlock::cluster
