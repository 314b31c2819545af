#include "engine/application.hpp"

#include "engine/areas.hpp"
#include "engine/atomic.hpp"
#include "engine/effects.hpp"
#include "engine/exposure.hpp"
#include "engine/undoing.hpp"
#include "network/link.hpp"

namespace interlock::engine {

using device::Action;
using rollback::Kind;

namespace {

// Whether `known` gives a value to each attribute that was in doubt.
bool settles(const network::Attributes& doubtful, const network::Attributes& known) {
  for (const auto& member : doubtful) {
    if (!known.find(member.name())) return false;
  }
  return true;
}

}  // namespace

Application::Application(Core& core, Task& task, const device::Function& function, Invocation invocation,
                         const Names& devices)
    : core_(core), task_(task), function_(function), invocation_(std::move(invocation)), devices_(devices) {}

Async<Transaction::Applied> Application::run() {
  const bool writes = rollback::writes_device(function_.kind);
  try {
    begin_step();
  } catch (const Error& error) {
    if (writes) task_.doom(error);
    throw;
  }
  Transaction::Applied applied = {&step()};
  try {
    if (writes) {
      co_await write();
    } else {
      co_await read();
    }
  } catch (const Error& error) {
    applied.failure = error;
  }
  if (applied.failure && writes) {
    task_.doom(*applied.failure);
    co_await resolve_atomic_step(core_, task_);
  }
  if (writes) expose(core_, task_);
  task_.progress.reset();
  co_return applied;
}

void Application::begin_step() {
  device::Job job = {.function = function_,
                     .arguments = invocation_.arguments,
                     .library = task_.caller.library,
                     .access = task_.caller.access};
  job.function.timeout = invocation_.timeout.value_or(function_.timeout);
  fan_out_.emplace(core_, std::move(job), devices_,
                   [this](const std::string& name) { return task_.draft.device(name); });

  if (invocation_.atomic == true && function_.kind != Kind::push) reject("only a push can be atomic");
  const auto prefers_atomic = [&](std::size_t index) { return fan_out_->driver(index).atomic_by_default(); };
  const bool atomic =
      invocation_.atomic.value_or(function_.kind == Kind::push && task_.options.failure_budget == 0 &&
                                  std::ranges::all_of(fan_out_->all(), prefers_atomic));
  fan_out_->job().atomic = atomic;

  Step step = {.kind = function_.kind,
               .op = function_.name,
               .undo = function_.kind == Kind::observe ? "restore" : function_.undo,
               .arguments = invocation_.arguments,
               .at = core_.loop.now(),
               .stage = atomic ? Step::Stage::provisional : Step::Stage::plain};
  step.add_devices(devices_, device::Outcome::not_attempted);
  step_ = task_.log.add_step(std::move(step));
}

Async<> Application::read() {
  // A test would judge a state that the dry run has not made. The P4 gate looks only at the store.
  const bool tests_device = function_.kind == Kind::test && function_.name != "p4_cost";
  if (task_.options.dry_run && tests_device && !task_.effects.empty()) co_return;
  FanOut::Indexes answered;
  task_.progress = {function_.name, 0, devices_.size()};
  const FanOut::Complete complete = [this](std::size_t index, device::Call& call) { add_links(index, call); };
  const FanOut::Take take = [&](std::size_t index, device::Reply& reply) {
    take_outcome(task_.log.attempt(step_, index), reply);
    answered.push_back(index);
    ++task_.progress->done;
    if (!succeeded(reply.outcome)) {
      refused_ |= reply.refused;
      tolerates(index);
    } else if (function_.kind == Kind::observe) {
      learn(index, std::move(reply.learnt));
    }
    return !task_.interrupted;
  };
  const FanOut::Indexes all = fan_out_->all();
  co_await fan_out_->ask(Action::read, all, complete, take);
  task_.log.finish(step_, answered);
  record_learnt();
  if (!step().changes.empty()) note_edit(task_, function_.name, step().changes);
  if (task_.interrupted) throw Error(*task_.failure);
  settle_failures();
}

Async<> Application::write() {
  TextMap<std::string> doubts;
  for (const std::string& device : devices_) {
    if (auto operation = task_.draft.device(device)->notes.get_text("doubt"))
      doubts[device] = std::move(*operation);
  }
  if (!task_.options.assume_ended) co_await fan_out_->require_ended(doubts);

  if (core_.rules) co_await keep_rules();

  // A neighbour that a template read is not locked, so render again if it changed meanwhile.
  constexpr int kMostRenderings = 5;
  int renderings = 0;
  do {
    if (++renderings > kMostRenderings)
      fail(Error::Kind::failed, "neighbours kept changing while {} was prepared", function_.name);
    co_await propose();
  } while (peers_changed());

  note_commands(task_, step());
  if (task_.options.dry_run) {
    predict();
    co_return;
  }
  if (!task_.pinned && !ready_.empty()) {
    check_selections(core_, task_);
    task_.pinned = true;
    core_.locks.pin(task_.id);
  }
  co_await perform();
  if (fan_out_->job().atomic) co_await decide_atomic_step(core_, task_, step_);
}

Async<> Application::keep_rules() {
  network::Draft next = task_.draft;
  if (!function_.sets.empty()) {
    for (const std::string& device : devices_) next.redo({.key = device, .after = {function_.sets}});
  }
  co_await admit_move(core_, task_, next);
}

Async<> Application::propose() {
  FanOut::Indexes asked = std::exchange(ready_, {});
  if (proposals_.empty()) asked = fan_out_->all();
  proposals_.resize(devices_.size());
  peers_seen_.clear();
  peers_read_.clear();
  FanOut::Indexes refused;
  task_.progress = {"prepare " + function_.name, 0, asked.size()};
  const auto restored = attributes_to_restore(task_, step_, devices_);
  const FanOut::Complete complete = [&](std::size_t index, device::Call& call) {
    add_links(index, call);
    const auto earlier = restored.find(call.device);
    if (is_users(function_))
      call.restored = earlier != restored.end() ? earlier->second : call.record.attributes;
    if (!task_.options.dry_run) return;
    call.dry_run = true;
    call.assumed = task_.predicted[call.device];
  };
  const FanOut::Take take = [&](std::size_t index, device::Reply& reply) {
    Attempt& attempt = task_.log.attempt(step_, index);
    ++task_.progress->done;
    if (!succeeded(reply.outcome)) {
      reply.outcome = device::Outcome::failed;  // Nothing was written, so nothing is in doubt.
      take_outcome(attempt, reply);
      refused.push_back(index);
      refused_ |= reply.refused;
      return tolerates(index);
    }
    attempt.idle = reply.outcome == device::Outcome::unchanged;
    attempt.commands = std::move(reply.commands);
    attempt.saved = std::move(reply.saved);
    proposals_[index] = std::move(task_.options.dry_run ? reply.predicted : reply.proposal);
    peers_read_.insert(reply.peers_read.begin(), reply.peers_read.end());
    ready_.push_back(index);
    return !task_.interrupted;
  };
  co_await fan_out_->ask(Action::propose, asked, complete, take);
  task_.log.finish(step_, refused);
  if (task_.interrupted) throw Error(*task_.failure);
  settle_failures();
}

Async<> Application::perform() {
  const FanOut::Complete complete = [this](std::size_t index, device::Call& call) {
    call.saved = step().attempts[index].saved;
    call.proposal = std::move(proposals_[index]);
  };
  const FanOut::Take take = [this](std::size_t index, device::Reply& reply) {
    if (!succeeded(reply.outcome)) return tolerates(index);
    learn(index, std::move(reply.learnt));
    return true;
  };
  const std::function<void()> wave_ended = [this] { record_learnt(); };
  co_await fan_out_->write(task_, step_, Action::perform, ready_, complete, take, wave_ended);
  settle_failures();
}

void Application::predict() {
  for (const std::size_t index : ready_) {
    if (!proposals_[index].empty()) task_.predicted[devices_[index]] = std::move(proposals_[index]);
    learn(index, {});
  }
  task_.log.finish(step_, ready_);
  record_learnt();
}

void Application::add_links(std::size_t index, device::Call& call) {
  if (!fan_out_->driver(index).needs_links()) return;
  call.links = describe_links(task_.draft, call.device);
  for (const std::string& key : task_.draft.links_at(call.device)) {
    const network::Link link = network::Link::from_key(key);
    const std::string& peer = link.a_end == call.device ? link.z_end : link.a_end;
    if (const auto* record = core_.inventory.find(network::Subject::device, peer)) {
      peers_seen_.emplace(peer, record->attributes);
    }
  }
}

bool Application::peers_changed() const {
  return std::ranges::any_of(peers_seen_, [&](const auto& seen) {
    const network::Record* const now = core_.inventory.find(network::Subject::device, seen.first);
    return peers_read_.contains(seen.first) && (now == nullptr || now->attributes != seen.second);
  });
}

void Application::learn(std::size_t index, network::Record patch) {
  const network::Record* const record = task_.draft.device(devices_[index]);
  if (record == nullptr) return;
  for (const auto& member : function_.sets) patch.attributes.set(member.name(), member.value);
  if (function_.kind != Kind::observe && record->notes.find("doubt")) patch.notes.set("doubt", "null");
  const auto maybe = record->notes.find("maybe");
  if (maybe && settles(network::Attributes::from_text(std::string(*maybe)), patch.attributes))
    patch.notes.set("maybe", "null");
  const bool synchronises =
      function_.kind == Kind::observe || function_.name == "push" || function_.name == "sync_to";
  for (const char* note : {"sync", "config_before"}) {
    if (synchronises && record->notes.find(note)) patch.notes.set(note, "null");
  }
  if (!patch.empty()) learnt_.push_back({.key = devices_[index], .after = std::move(patch)});
}

void Application::record_learnt() {
  for (network::Change& change : learnt_) task_.draft.apply(change);
  task_.log.add_changes(step_, std::exchange(learnt_, {}));
}

bool Application::tolerates(std::size_t index) {
  failed_.push_back(devices_[index]);
  return within_budget();
}

bool Application::within_budget() const {
  return !refused_ && step().stage == Step::Stage::plain &&
         task_.tolerated.size() + failed_.size() <= task_.options.failure_budget;
}

void Application::settle_failures() {
  if (failed_.empty()) return;
  if (!within_budget()) {
    throw Error(refused_ ? Error::Kind::refused : Error::Kind::failed,
                describe_failures(step()).value_or(function_.name + " failed"));
  }
  std::ranges::move(std::exchange(failed_, {}), std::back_inserter(task_.tolerated));
  sort_distinct(task_.tolerated);
}

}  // namespace interlock::engine
