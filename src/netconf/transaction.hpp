#pragma once

#include <memory>
#include <string>

#include "netconf/session.hpp"

namespace interlock::netconf {

// A device's locks and one edit under them: stage, commit, finish. It edits the candidate datastore where
// there is one, else running. It never sends <validate>, which a commit implies and which loses the edit on
// netconfd. Destroying it before finish() takes back what the device can take back, and unlocks.
class Transaction {
 public:
  // Waits until `patience` for others to let go of the locks.
  Transaction(std::shared_ptr<Session> session, Deadline patience, Deadline deadline);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  const std::shared_ptr<Session>& session() const { return session_; }

  // Has the device check the edit, if it can do that without changing what is running.
  void stage(const std::string& config, Deadline deadline);

  // Makes the edit run. With `revert_after`, a device that can do so reverts unless finish() comes in time.
  void commit(std::optional<Duration> revert_after, Deadline deadline);

  // Makes what is running permanent, in the startup configuration too. The device may have reverted by then.
  void finish(Deadline deadline);

  // Whether the device's timer may have run out by now.
  bool may_have_reverted() const { return remote::time_until(safe_until_) <= Duration(0); }

 private:
  void lock(std::string_view datastore, Deadline patience, Deadline deadline);
  void release() noexcept;

  std::shared_ptr<Session> session_;
  bool candidate_;
  std::vector<std::string_view> locked_;
  std::string unsent_edit_;
  bool staged_ = false;
  bool provisional_ = false;
  Deadline safe_until_ = Deadline::max();
};

// Copies running to startup, where the device keeps the two apart.
void save_startup(Session& session, Deadline deadline);

}  // namespace interlock::netconf
