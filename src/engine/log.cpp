#include "engine/log.hpp"

#include <algorithm>

#include "engine/journal_format.hpp"

namespace interlock::engine {
namespace {

// Short rows keep a fleet-wide change from needing one huge string, and let a device's history skip most of
// it.
constexpr std::size_t kChangesPerRow = 2000;

template <typename Test>
bool any_attempt(const std::deque<Step>& steps, Test test) {
  return std::ranges::any_of(steps,
                             [&](const Step& step) { return std::ranges::any_of(step.attempts, test); });
}

}  // namespace

void Log::add_row(std::string entry, std::string saved) {
  unwritten_bytes_ += entry.size();
  unwritten_.push_back({task_, next_sequence_++, std::move(entry), std::move(saved)});
}

void Log::replay(const store::JournalRow& row) {
  if (row.sequence < next_sequence_) return;
  next_sequence_ = row.sequence + 1;
  journal::decode(row, steps_, lockings_);
}

bool Log::may_concern(const store::JournalRow& row, std::string_view device) {
  return !journal::is_bulk(row.entry) || row.entry.find(quote(device)) != std::string::npos;
}

void Log::add_locking(Locking locking) {
  add_row(journal::encode_locking(locking));
  lockings_.push_back(std::move(locking));
}

std::vector<lock::Claim> Log::claims(bool granted_only) const {
  std::vector<lock::Claim> claims;
  for (const Locking& locking : lockings_) {
    if (locking.granted || !granted_only)
      claims.insert(claims.end(), locking.claims.begin(), locking.claims.end());
  }
  return claims;
}

std::size_t Log::add_step(Step step) {
  add_row(journal::encode_step(step));
  steps_.push_back(std::move(step));
  return steps_.size() - 1;
}

void Log::add_changes(std::size_t step, std::vector<network::Change> changes) {
  for (std::span rest = changes; !rest.empty();) {
    const std::span part = rest.first(std::min(rest.size(), kChangesPerRow));
    add_row(journal::encode_changes(step, part));
    for (network::Change& change : part) {
      if (change.kind == network::Change::Kind::add) std::exchange(change.after, {});
    }
    rest = rest.subspan(part.size());
  }
  std::vector<network::Change>& kept = steps_[step].changes;
  if (kept.empty()) {
    kept = std::move(changes);
  } else {
    std::ranges::move(changes, std::back_inserter(kept));
  }
}

void Log::set_stage(std::size_t step, Step::Stage stage) {
  steps_[step].stage = stage;
  add_row(journal::encode_stage(step, stage));
}

void Log::start(std::size_t step, Indexes attempts) {
  for (const std::size_t index : attempts) {
    attempt(step, index).started = true;
    attempt(step, index).outcome = device::Outcome::unknown;
  }
  add_row(journal::encode_start(step, steps_[step], attempts), journal::encode_saved(steps_[step], attempts));
}

void Log::finish(std::size_t step, Indexes attempts) {
  if (!attempts.empty()) add_row(journal::encode_finish(step, steps_[step], attempts));
}

void Log::retract_start(std::size_t step, Indexes attempts) {
  for (const std::size_t index : attempts) {
    attempt(step, index).started = false;
    attempt(step, index).outcome = device::Outcome::not_attempted;
  }
  unwritten_.pop_back();
}

void Log::retract_decision(std::size_t step) {
  steps_[step].stage = Step::Stage::provisional;
  unwritten_.pop_back();
}

void Log::retract_step() {
  steps_.pop_back();
  unwritten_.pop_back();
}

void Log::forget_unwritten() {
  unwritten_.clear();
  unwritten_bytes_ = 0;
}

bool Log::started_any() const { return any_attempt(steps_, &Attempt::started); }

bool Log::touched_any() const { return any_attempt(steps_, &Attempt::touched); }

Names Log::written() const {
  Names devices;
  std::unordered_set<std::string_view> seen;
  for (const Step& step : steps_) {
    if (step.role != Step::Role::work) continue;
    seen.reserve(std::max(step.attempts.size(), step.changes.size()));
    for (const Attempt& attempt : step.attempts) {
      if (attempt.touched() && seen.insert(attempt.device).second) devices.push_back(attempt.device);
    }
    for (const network::Change& change : step.changes) {
      if (change.subject != network::Change::Subject::device || seen.insert(change.key).second)
        std::ranges::move(change.devices(), std::back_inserter(devices));
    }
  }
  sort_distinct(devices);
  return devices;
}

TextSet Log::devices_in(Step::Role role) const {
  TextSet devices;
  for (const Step& step : steps_) {
    if (step.role != role) continue;
    for (const Attempt& attempt : step.attempts) devices.insert(attempt.device);
  }
  return devices;
}

}  // namespace interlock::engine
