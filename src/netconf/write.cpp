#include "netconf/write.hpp"

#include <set>

#include "base/error.hpp"
#include "netconf/ledger.hpp"
#include "yang/changes.hpp"
#include "yang/edit.hpp"

namespace interlock::netconf {
namespace {

using device::Outcome;
using yang::carried;
using yang::Node;

constexpr double kDefaultConfirmSeconds = 120;

// How long to wait for someone else's lock. Finishing or undoing a change is worth more than starting one.
constexpr Duration kPatienceToStart = std::chrono::seconds(3);
constexpr Duration kPatienceToEnd = std::chrono::seconds(30);

std::string first_changes(std::vector<yang::Change> changes) {
  constexpr std::size_t kShown = 5;
  changes.resize(std::min(changes.size(), kShown));
  return std::string(yang::without_margins(yang::describe(changes)));
}

Effect parse_saved(Visit& visit, const std::string& saved) {
  const Json trees = Json::parse(saved);
  return {visit.parse(trees.at("before")), visit.parse(trees.at("after"))};
}

// What `shown` lacks of the step from `before` to `after`.
std::vector<yang::Change> lacking(const Node& before, const Node& after, const Node& shown) {
  if (shown == after) return {};
  const Node actual = unhashed(shown, find_hashes(before, after, shown));
  return yang::changes(actual, carried(before, after, actual));
}

// Takes the locked device from `before` to `after`, and returns what it then shows.
Node send_edit(Visit& visit, Transaction& transaction, const Node& before, const Node& after,
               std::optional<Duration> revert_after) {
  remote::Request& request = visit.request();
  transaction.stage(yang::to_xml(visit.seals().opened(visit.edit_between(before, after))), request.deadline);
  request.sent = true;
  transaction.commit(revert_after, request.deadline);
  Node shown = visit.read();
  if (const auto missing = lacking(before, after, shown); !missing.empty()) {
    fail(Error::Kind::failed, "the device accepted the edit, but reading back shows that it still lacks:\n{}",
         first_changes(missing));
  }
  return shown;
}

// The proposal's notes, with what the device did of its own accord.
network::Attributes notes_after(Visit& visit, const Node& before, const Node& after, const Node& shown) {
  auto notes = network::Attributes::from_text(visit.request().call.proposal);
  if (shown == after) return notes;
  Ledger ledger = Ledger::parse(visit, notes.get("config"), notes.get("pushed"));
  Hashes hashes = find_hashes(before, after, shown);
  ledger.follow(after, unhashed(shown, hashes));
  ledger.hashes.merge(hashes);
  return ledger.notes(visit.session()->schema_name);
}

// Removing an entry that a change made would take along what people have put in it since.
void refuse_dropping(Visit& visit, const Effect& change, const Node& shown, const Node& restored) {
  std::vector<yang::Change> lost = yang::changes(restored, shown);
  const auto excuse = [&](const Node& tree) {
    std::set<std::string> paths;
    for (yang::Change& made : yang::changes(change.before, tree)) paths.insert(std::move(made.path));
    std::erase_if(lost, [&](const yang::Change& node) {
      return node.kind != yang::Change::Kind::added || paths.contains(node.path);
    });
  };
  excuse(change.after);
  if (lost.empty()) return;
  // The ledger has what the device added of its own accord.
  const Json pushed = visit.request().call.record.notes.get("pushed");
  if (pushed.contains("tree")) excuse(visit.parse(pushed["tree"]));
  if (lost.empty()) return;
  fail(Error::Kind::failed,
       "undoing it would remove what was added by hand, so nothing was sent:\n{}\n"
       "Remove that and roll back again, or release the device",
       first_changes(lost));
}

}  // namespace

std::unique_ptr<Transaction> perform_edit(Visit& visit, const std::string& saved, device::Reply& reply) {
  remote::Request& request = visit.request();
  const Duration revert_after =
      from_seconds(request.endpoint.number("confirm_timeout").value_or(kDefaultConfirmSeconds));
  const auto [before, after] = parse_saved(visit, saved);
  auto transaction =
      std::make_unique<Transaction>(visit.session(), remote::deadline_in(kPatienceToStart), request.deadline);
  if (const auto since = yang::changes(before, visit.read()); !since.empty()) {
    fail(Error::Kind::failed, "the device changed while this step was being prepared:\n{}",
         first_changes(since));
  }
  try {
    reply.learnt.notes =
        notes_after(visit, before, after, send_edit(visit, *transaction, before, after, revert_after));
  } catch (const Error&) {
    transaction.reset();
    if (request.sent && visit.session()->usable(request.deadline)) request.sent = visit.read() != before;
    throw;
  }
  reply.outcome = Outcome::changed;
  if (request.job.atomic) return transaction;
  confirm_edit(visit, saved, std::move(transaction), reply);
  return nullptr;
}

void confirm_edit(Visit& visit, const std::string& saved, std::unique_ptr<Transaction> open,
                  device::Reply& reply) {
  remote::Request& request = visit.request();
  const bool kept_locks = open != nullptr;
  // No lock is granted while another session's commit is unconfirmed, so what is read under one is for good.
  if (!open)
    open =
        std::make_unique<Transaction>(visit.session(), remote::deadline_in(kPatienceToEnd), request.deadline);
  request.sent = true;
  open->finish(request.deadline);
  reply.outcome = Outcome::changed;
  if (kept_locks && !open->may_have_reverted()) return;
  const auto [before, after] = parse_saved(visit, saved);
  const Node shown = visit.read();
  if (!lacking(before, after, shown).empty()) {
    if (const auto other = yang::changes(carried(after, before, shown), shown); !other.empty()) {
      fail(Error::Kind::failed, "the device reverted the change, and has been changed since:\n{}",
           first_changes(other));
    }
    send_edit(visit, *open, shown, carried(before, after, shown), std::nullopt);
    open->finish(request.deadline);
  }
}

void undo_edit(Visit& visit, const std::string& saved, device::Reply& reply) {
  remote::Request& request = visit.request();
  const Effect change = parse_saved(visit, saved);
  const auto& [before, after] = change;
  reply.outcome = Outcome::unchanged;
  // A device that has reverted is not locked, so that somebody else's lock cannot hold up the rollback.
  if (const Node shown = visit.read(); carried(after, before, shown) == shown) {
    return save_startup(*visit.session(), request.deadline);
  }
  Transaction transaction(visit.session(), remote::deadline_in(kPatienceToEnd), request.deadline);
  const Node shown = visit.read();
  if (const Node restored = carried(after, before, shown); restored != shown) {
    refuse_dropping(visit, change, shown, restored);
    reply.commands += yang::to_xml(visit.edit_between(shown, restored), yang::Layout::indented);
    // Not a confirmed commit: a crash would then bring the change back after it was seen to be gone.
    send_edit(visit, transaction, shown, restored, std::nullopt);
    reply.outcome = Outcome::changed;
  }
  transaction.finish(request.deadline);
}

}  // namespace interlock::netconf
