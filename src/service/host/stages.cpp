#include "service/host/stages.hpp"

#include "base/error.hpp"
#include "base/off_loop.hpp"
#include "remote/endpoint.hpp"
#include "yang/vault.hpp"

namespace interlock::service {
namespace {

using engine::Names;
using network::Change;
using network::Subject;

constexpr int kMostTries = 100;

Names names_in(const std::map<std::string, network::Attributes>& patches) {
  Names names;
  names.reserve(patches.size());
  for (const auto& [name, notes] : patches) names.push_back(name);
  return names;
}

std::vector<Change> changes_for(const Writes& writes, const network::Draft& view) {
  std::vector<Change> changes;
  for (const auto& [key, patch] : writes.resources) {
    const network::Record* record = view.find(Subject::resource, key);
    network::Attributes notes = record != nullptr ? record->notes : network::Attributes();
    notes.patch(patch);
    if (record == nullptr ? notes.empty() : notes == record->notes) continue;
    Change& change = changes.emplace_back(Change{.subject = Subject::resource, .key = key});
    change.kind = record == nullptr ? Change::Kind::add
                  : notes.empty()   ? Change::Kind::remove
                                    : Change::Kind::update;
    if (!notes.empty()) change.after.notes = record == nullptr ? notes : patch;
  }
  for (const auto& [name, patch] : writes.devices)
    changes.push_back({.key = name, .after = {.notes = patch}});
  return changes;
}

Names devices_to_push(const Writes& writes) {
  Names names;
  for (const auto& [name, notes] : writes.devices) {
    if (notes.find("config")) names.push_back(name);
  }
  return names;
}

// A push sends a device all that it lacks of its tree, and so these too.
Changes unpushed_edits(const State& state, const Names& devices, const network::Draft& view) {
  tree::Node before = state.layers.data;
  for (const std::string& name : devices) {
    if (const network::Record* record = view.device(name)) take_back_unpushed(before, name, *record);
  }
  return {before, state.layers.data, Changes::Maker::script};
}

void work_out(Outcome& outcome, const Request& request, Surroundings surroundings) {
  Work work(outcome.from, std::move(surroundings));
  try {
    request(work);
    work.finish();
    outcome.to = work.state;
    outcome.writes = writes_between(outcome.from, outcome.to);
    outcome.changes = Changes(outcome.from.layers.data, outcome.to.layers.data);
    outcome.changed = changed_marks(outcome.from.layers.data, outcome.to.layers.data);
  } catch (const std::exception&) {
    outcome.error = std::current_exception();
  }
  outcome.read = std::move(work.reads.marks);
  outcome.visited = std::move(work.visited);
  outcome.woken = std::move(work.woken);
  outcome.watches = std::move(work.watches);
}

}  // namespace

Async<> apply_to(engine::Transaction& transaction, Names devices, std::string function) {
  if (devices.empty()) co_return;
  engine::Selector selector = {.names = std::move(devices)};
  engine::Invocation invocation = {.function = std::move(function)};
  const auto applied =
      co_await transaction.apply(transaction.open(std::move(selector)), std::move(invocation));
  if (applied.failure) throw Error(*applied.failure);
}

void require_committed(const std::string& report) {
  const Json task = Json::parse(report);
  if (!task.contains("failure")) return;
  const std::string state = task["state"];
  const Error::Kind kind = state == "held"      ? Error::Kind::held
                           : state == "aborted" ? error_kind_named(task["failure"].value("kind", ""))
                                                : Error::Kind::failed;
  fail(kind, "task {} is {}: {}", task["id"].get<engine::TaskId>(), state,
       task["failure"].value("message", ""));
}

Async<> Stages::in_task(Course& course, std::string name, Body body) {
  engine::Options options = course.options;
  options.name = std::string(kStagePrefix) + name;
  options.internal = options.roll_back_on_failure = true;
  for (int tries = 1;; ++tries) {
    const engine::TaskId task = co_await engine_.begin(options, course.caller);
    course.tasks.push_back(task);
    std::optional<Error> failure;
    try {
      engine::Transaction transaction = co_await engine_.enter(task);
      co_await body(transaction);
    } catch (const Error& error) {
      failure = error;
    } catch (const std::exception& error) {
      failure = Error(Error::Kind::failed, error.what());
    }
    std::string report;
    if (failure) {
      report = co_await engine_.abort(task, *failure, engine::Detail::summary);
    } else {
      report = co_await engine_.commit(task, engine::Detail::summary);
    }
    try {
      require_committed(report);
      co_return;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::retry || tries == kMostTries) throw;
      options.retry_of = task;
    }
  }
}

Async<> Stages::compute(Attempt& attempt) {
  Course& course = attempt.course;
  attempt.outcome.emplace(course.rehearsal ? *course.rehearsal : store_.state());
  attempt.since = store_.now();
  const device::Access& access = *course.caller.access;
  const std::function<void()> work = [&, now = loop_.now()] {
    yang::Vault vault(access.workspace);
    work_out(*attempt.outcome, attempt.request,
             {now, access, python_, [&](std::string_view secret) { return vault.keep(secret); }});
  };
  co_await off_loop(loop_, work);
}

// A NETCONF device is read once before its tree is first used, so that what it has already counts as
// original.
Async<bool> Stages::meet_strangers(Attempt& attempt) {
  Course& course = attempt.course;
  const device::Access& access = *course.caller.access;
  if (!course.reads_devices) co_return false;
  Names strangers;
  for (const std::string& name : attempt.outcome->visited) {
    const network::Record* record = engine_.inventory().find(Subject::device, name);
    if (record != nullptr && !record->notes.find("schema") && !course.met.contains(name) &&
        !is_simulated_(record->attributes, access) &&
        remote::driver_name(record->attributes, access) == "netconf") {
      strangers.push_back(name);
    }
  }
  if (strangers.empty()) co_return false;
  course.met.insert(strangers.begin(), strangers.end());
  const Body read = [&](engine::Transaction& transaction) -> Async<> {
    co_await apply_to(transaction, strangers, "sync_from");
    for (const std::string& name : strangers) {
      if (course.rehearsal) load_device(*course.rehearsal, name, transaction.view().device(name));
    }
  };
  co_await in_task(course, "read devices", read);
  co_return true;
}

Async<> Stages::secure(Attempt& attempt, engine::Transaction& transaction) {
  for (int tries = 0; tries < kMostTries;) {
    const Outcome& outcome = *attempt.outcome;
    if (outcome.error) std::rethrow_exception(outcome.error);
    const Names keys = names_in(outcome.writes.resources);
    co_await transaction.lock_resources(keys, engine::Mode::exclusive, names_in(outcome.writes.devices));
    Turnstile::Turn passing;
    if (gate_.taken()) passing = co_await gate_.enter();
    passing.reset();
    const auto rival = std::ranges::find_if(flights_, [&](const Flight& flight) {
      return tree::overlap(flight.outcome->changed, outcome.read) ||
             tree::overlap(flight.outcome->read, outcome.changed);
    });
    if (rival != flights_.end()) {
      Pending<> ended(loop_);
      rival->waiting.push_back(ended.deliverer());
      co_await ended;
    } else if (Store::is_stale(outcome, attempt.since)) {
      ++tries;
      co_await compute(attempt);
    } else {
      co_return;
    }
  }
  fail(Error::Kind::refused, "what the stage reads keeps changing");
}

Async<> Stages::perform(Attempt& attempt, engine::Transaction& transaction) {
  land(attempt);
  co_await secure(attempt, transaction);
  const Writes& writes = attempt.outcome->writes;
  attempt.flight = flights_.insert(flights_.end(), Flight{&*attempt.outcome, attempt.course.tasks.back()});
  Names changed = devices_to_push(writes);
  attempt.unpushed = unpushed_edits(attempt.outcome->from, changed, transaction.view());
  co_await transaction.edit("service", changes_for(writes, transaction.view()));
  co_await apply_to(transaction, std::move(changed), "push");
}

Async<Turnstile::Turn> Stages::exclude_others() {
  Turnstile::Turn turn = co_await gate_.enter();
  while (!flights_.empty()) {
    Pending<> ended(loop_);
    flights_.front().waiting.push_back(ended.deliverer());
    co_await ended;
  }
  co_return turn;
}

void Stages::land(Attempt& attempt) {
  if (!attempt.flight) return;
  for (const auto& wake : (*attempt.flight)->waiting) wake({});
  flights_.erase(*std::exchange(attempt.flight, {}));
}

bool Stages::observe(engine::TaskId task) {
  const auto flight = std::ranges::find(flights_, task, &Flight::task);
  if (flight != flights_.end()) store_.take(*flight->outcome);
  return flight != flights_.end();
}

void Stages::conclude(Attempt& attempt) {
  Course& course = attempt.course;
  Outcome& outcome = *attempt.outcome;
  std::set<std::string> woken;
  store_.add_watchers(outcome.changed, woken);
  for (auto& [path, marks] : outcome.watches) {
    woken.erase(path);
    // A script may have changed a device while the stage was on its way, with nothing yet watching for it.
    for (auto commit = attempt.since->next; commit && !course.rehearsal; commit = commit->next) {
      if (commit->everything || (commit->external && tree::overlap(commit->marks, marks))) woken.insert(path);
    }
    if (!course.rehearsal) store_.watch(path, std::move(marks));
  }
  course.woken.merge(woken);
  course.woken.merge(outcome.woken);
  if (course.rehearsal) {
    Names first_pushed = devices_to_push(outcome.writes);
    std::erase_if(first_pushed,
                  [&](const std::string& name) { return course.changes.devices.contains(name); });
    attempt.unpushed = unpushed_edits(outcome.from, first_pushed, network::Draft(engine_.inventory()));
  }
  course.changes.add(attempt.unpushed);
  course.changes.add(outcome.changes);
  outcome.from.queue.each_change(outcome.to.queue,
                                 [&](const std::string&, std::string_view) { course.queued = true; });
  if (course.rehearsal) course.rehearsal = outcome.to;
}

Async<> Stages::run(Course& course, std::string name, Request request) {
  Attempt attempt = {course, request};
  for (bool again = true; again;) {
    co_await compute(attempt);
    again = co_await meet_strangers(attempt);
    again |= !course.rehearsal && !attempt.outcome->error && attempt.outcome->writes.empty() &&
             Store::is_stale(*attempt.outcome, attempt.since);
  }
  if (attempt.outcome->error) std::rethrow_exception(attempt.outcome->error);
  if (!course.rehearsal && !attempt.outcome->writes.empty()) {
    const Body body = [&](engine::Transaction& transaction) { return perform(attempt, transaction); };
    try {
      co_await in_task(course, std::move(name), body);
    } catch (const Error&) {
      land(attempt);
      throw;
    }
    land(attempt);
  }
  conclude(attempt);
}

}  // namespace interlock::service
