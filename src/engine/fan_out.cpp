#include "engine/fan_out.hpp"

#include <numeric>

#include "base/json_writer.hpp"
#include "network/link.hpp"

namespace interlock::engine {
using device::Action;
using device::Outcome;
using device::Reply;

network::Attributes attributes_for_driver(const network::Record& record) {
  network::Attributes attributes = record.attributes;
  if (const auto unresolved = record.notes.find("unresolved")) {
    const auto reasons = network::Attributes::from_text(std::string(*unresolved));
    for (const auto& reason : reasons) {
      attributes.set(reason.name(), fmt::format(R"({{"$unresolved":{}}})", reason.value));
    }
  }
  return attributes;
}

FanOut::FanOut(Core& core, device::Job job, const Names& devices, RecordOf record_of)
    : core_(core), job_(std::move(job)), devices_(devices), record_of_(std::move(record_of)) {
  drivers_.reserve(devices.size());
  for (const std::string& device : devices) {
    const network::Record* const record = record_of_(device);
    if (record == nullptr) reject("there is no device named {}", device);
    device::Driver& driver = core.drivers.choose(device, record->attributes, job_.function, *job_.access);
    if (drivers_.empty() || drivers_.back() != &driver)
      cap_ = std::clamp<std::size_t>(driver.cap(*job_.access), 1, cap_);
    drivers_.push_back(&driver);
  }
}

FanOut::Indexes FanOut::all() const {
  Indexes indexes(devices_.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

Async<std::vector<Reply>> FanOut::call_at_once(Action action, std::span<const std::size_t> indexes,
                                               const Complete& complete) {
  struct Share {
    device::Driver* driver;
    device::Job job;
    Indexes places;
    Pending<std::vector<Reply>> replies;
  };
  std::vector<Share> shares;
  std::vector<Reply> replies(indexes.size());
  for (std::size_t place = 0; place < indexes.size(); ++place) {
    const std::size_t index = indexes[place];
    const network::Record* const record = record_of_(devices_[index]);
    if (record == nullptr) {
      replies[place] = {.outcome = Outcome::failed, .message = "it was removed meanwhile", .untouched = true};
      continue;
    }
    auto share = std::ranges::find(shares, drivers_[index], &Share::driver);
    if (share == shares.end()) {
      shares.push_back({drivers_[index], job_, {}, Pending<std::vector<Reply>>(core_.loop)});
      share = std::prev(shares.end());
      share->job.action = action;
      share->job.calls.reserve(indexes.size() - place);
    }
    share->places.push_back(place);
    share->job.calls.push_back({devices_[index], {attributes_for_driver(*record), record->notes}});
    complete(index, share->job.calls.back());
  }
  for (Share& share : shares) share.driver->run(std::move(share.job), share.replies.deliverer());
  for (Share& share : shares) {
    std::vector<Reply> part = co_await share.replies;
    for (std::size_t i = 0; i < part.size(); ++i) replies[share.places[i]] = std::move(part[i]);
  }
  co_return replies;
}

Async<> FanOut::ask(Action action, const Indexes& indexes, const Complete& complete, const Take& take) {
  bool go_on = true;
  for (std::span rest = indexes; go_on && !rest.empty();) {
    const std::span wave = rest.first(std::min(cap_, rest.size()));
    std::vector<Reply> replies = co_await call_at_once(action, wave, complete);
    for (std::size_t i = 0; i < wave.size(); ++i) go_on &= take(wave[i], replies[i]);
    rest = rest.subspan(wave.size());
  }
}

Async<> FanOut::write(Task& task, std::size_t step, Action action, const Indexes& indexes,
                      const Complete& complete, const Take& take, const std::function<void()>& wave_ended) {
  const std::string operation = operation_name(task, step);
  const Complete named = [&](std::size_t index, device::Call& call) {
    call.operation = operation;
    complete(index, call);
  };
  task.progress = {task.log.steps()[step].op, 0, indexes.size()};
  bool go_on = true;
  std::span rest = indexes;
  for (std::size_t size = 1; go_on && !rest.empty(); size = std::min(size * 10, cap_)) {
    // A running task undoes only an atomic push, which must not be left half way.
    const bool may_stop = action != Action::undo || !task.live();
    if (task.interrupted && may_stop) fail(Error::Kind::failed, "it was cancelled");
    const std::span wave = rest.first(std::min(size, rest.size()));
    task.log.start(step, wave);
    core_.announce(task);
    try {
      co_await core_.flush(task);
    } catch (const Error&) {
      task.log.retract_start(step, wave);
      throw;
    }
    std::vector<Reply> replies = co_await call_at_once(action, wave, named);
    for (std::size_t i = 0; i < wave.size(); ++i) {
      take_outcome(task.log.attempt(step, wave[i]), replies[i]);
      go_on &= take(wave[i], replies[i]);
    }
    task.log.finish(step, wave);
    wave_ended();
    task.progress->done += wave.size();
    rest = rest.subspan(wave.size());
  }
  co_await core_.flush(task);
}

Async<> FanOut::require_ended(const TextMap<std::string>& operations) {
  if (operations.empty()) co_return;
  Indexes doubtful = all();
  std::erase_if(doubtful, [&](std::size_t index) { return !operations.contains(devices_[index]); });
  Names running;
  const Complete complete = [&](std::size_t index, device::Call& call) {
    call.operation = operations.at(devices_[index]);
  };
  const Take take = [&](std::size_t index, Reply& reply) {
    if (!succeeded(reply.outcome)) {
      running.push_back(devices_[index] + (reply.message.empty() ? "" : " (" + reply.message + ")"));
    }
    return true;
  };
  co_await ask(Action::probe, doubtful, complete, take);
  if (running.empty()) co_return;
  fail(Error::Kind::refused,
       "an operation in doubt may still be running on {}; try again later, or with --assume-ended once you "
       "have seen that it has ended",
       list_some(running));
}

std::string operation_name(const Task& task, std::size_t step) {
  return fmt::format("t{}-s{}-{:x}", task.id, step, task.created.time_since_epoch().count());
}

std::string describe_links(const network::Draft& view, const std::string& device) {
  JsonWriter out;
  out.open('[');
  for (const std::string& key : view.links_at(device)) {
    network::Link link = network::Link::from_key(key);
    if (link.a_end != device) link = link.reversed();
    const network::Record* const peer = view.device(link.z_end);
    if (peer == nullptr) continue;
    out.open('{').key("port").string(link.a_port);
    out.key("attributes").raw(attributes_for_driver(*view.find(network::Subject::link, key)).text());
    out.key("peer").open('{').key("name").string(link.z_end).key("port").string(link.z_port);
    out.key("attributes").raw(attributes_for_driver(*peer).text()).close('}').close('}');
  }
  return out.close(']').take();
}

void take_outcome(Attempt& attempt, Reply& reply) {
  attempt.outcome = reply.outcome;
  attempt.untouched = reply.untouched && !succeeded(reply.outcome);
  attempt.message = std::move(reply.message);
  attempt.output = std::move(reply.output);
}

std::optional<std::string> describe_failures(const Step& step) {
  constexpr std::size_t kShown = 3;
  std::size_t count = 0;
  std::string causes;
  for (const Attempt& attempt : step.attempts) {
    if (!attempt.went_wrong() || ++count > kShown) continue;
    causes += fmt::format("{} {}: {}{}", count == 1 ? ":" : ";", attempt.device,
                          attempt.outcome == Outcome::unknown ? "outcome unknown: " : "", attempt.message);
  }
  if (count == 0) return std::nullopt;
  return fmt::format("{} failed on {} of {}{}{}", step.op, count, count_of(step.attempts.size(), "device"),
                     causes, count > kShown ? "; ..." : "");
}

}  // namespace interlock::engine
