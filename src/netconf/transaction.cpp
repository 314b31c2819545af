#include "netconf/transaction.hpp"

#include <thread>

#include "base/error.hpp"

namespace interlock::netconf {
namespace {

constexpr Duration kReleaseTime = std::chrono::seconds(30);
constexpr Duration kClockStep = std::chrono::seconds(2);  // Devices count whole seconds.
constexpr Duration kLongestLockPause{500};

bool is_busy(const Refusal& refusal) {
  return refusal.tag() == "lock-denied" || refusal.tag() == "in-use" || refusal.tag() == "resource-denied";
}

std::string edit_config(std::string_view datastore, std::string_view options, std::string_view config) {
  return fmt::format("<edit-config><target><{}/></target>{}<config>{}</config></edit-config>", datastore,
                     options, config);
}

}  // namespace

Transaction::Transaction(std::shared_ptr<Session> session, Deadline patience, Deadline deadline)
    : session_(std::move(session)), candidate_(session_->offers("candidate:1.0")) {
  try {
    if (candidate_) lock("candidate", patience, deadline);
    // netconfd cannot revert a commit while running is locked, and there only a commit writes to running.
    if (!candidate_ || !session_->is_netconfd()) lock("running", patience, deadline);
  } catch (...) {
    release();
    throw;
  }
}

Transaction::~Transaction() { release(); }

void Transaction::lock(std::string_view datastore, Deadline patience, Deadline deadline) {
  for (Duration pause{10};; pause = std::min(2 * pause, kLongestLockPause)) {
    try {
      session_->call(fmt::format("<lock><target><{}/></target></lock>", datastore), deadline);
      locked_.push_back(datastore);
      return;
    } catch (const Refusal& refusal) {
      // Some devices let nobody lock a datastore that only commits write to.
      if (!is_busy(refusal) && !locked_.empty()) return;
      if (!is_busy(refusal)) throw;
      if (remote::time_until(std::min(patience, deadline)) <= pause) {
        fail(Error::Kind::failed, "someone else holds or has edited the {} datastore: {}", datastore,
             refusal.what());
      }
    }
    std::this_thread::sleep_for(pause);
  }
}

void Transaction::stage(const std::string& config, Deadline deadline) {
  if (candidate_) {
    staged_ = true;
    // The lock shows that nobody's edits are in the candidate, but it may be behind running.
    session_->call("<discard-changes/>", deadline);
    session_->call(edit_config("candidate", "", config), deadline);
    return;
  }
  if (session_->offers("validate:1.1")) {
    session_->call(edit_config("running", "<test-option>test-only</test-option>", config), deadline);
  }
  const bool whole = session_->offers("rollback-on-error:1.0");
  unsent_edit_ =
      edit_config("running", whole ? "<error-option>rollback-on-error</error-option>" : "", config);
}

void Transaction::commit(std::optional<Duration> revert_after, Deadline deadline) {
  if (!candidate_) {
    session_->call(unsent_edit_, deadline);
  } else if (revert_after &&
             (session_->offers("confirmed-commit:1.0") || session_->offers("confirmed-commit:1.1"))) {
    safe_until_ = remote::deadline_in(*revert_after * 9 / 10 - kClockStep);
    // Without <persist>, the device also reverts as soon as this process dies.
    session_->call(fmt::format("<commit><confirmed/><confirm-timeout>{}</confirm-timeout></commit>",
                               std::chrono::ceil<std::chrono::seconds>(*revert_after).count()),
                   deadline);
    provisional_ = true;
  } else {
    session_->call("<commit/>", deadline);
  }
  staged_ = false;
}

void Transaction::finish(Deadline deadline) {
  if (provisional_) {
    session_->call("<commit/>", deadline);
    provisional_ = false;
  }
  save_startup(*session_, deadline);
}

void Transaction::release() noexcept {
  const Deadline deadline = remote::deadline_in(kReleaseTime);
  try {
    if (provisional_) session_->call("<cancel-commit/>", deadline);
    if (provisional_ || staged_) session_->call("<discard-changes/>", deadline);
    for (; !locked_.empty(); locked_.pop_back()) {
      session_->call(fmt::format("<unlock><target><{}/></target></unlock>", locked_.back()), deadline);
    }
  } catch (const std::exception&) {
    // Ending the session does all of it, and is the only way to cancel in NETCONF 1.0.
    session_->close();
  }
}

void save_startup(Session& session, Deadline deadline) {
  if (!session.offers("startup:1.0")) return;
  session.call("<copy-config><target><startup/></target><source><running/></source></copy-config>", deadline);
}

}  // namespace interlock::netconf
