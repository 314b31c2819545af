#include "sim/simulator.hpp"

#include <fmt/format.h>

#include "sim/model.hpp"
#include "store/schema.hpp"
#include "store/sqlite_store.hpp"

namespace interlock::sim {
namespace {

using device::Action;
using device::Outcome;

// Each device remembers about this much of its latest calls.
constexpr std::size_t kCallBytes = 64 << 10;

}  // namespace

struct Simulator::Unit {
  State state;
  network::Attributes faults;  // By function: [kind, times, delay].
  std::string calls;           // JSON strings, each on a line.
  Time busy_until;

  std::optional<Fault> fault(const std::string& function) const {
    if (faults.empty() || !faults.find(function)) return std::nullopt;
    const Json fields = faults.get(function);
    return Fault{fields[0], fields[1], Duration(fields[2])};
  }

  void set_fault(const std::string& function, const Fault& fault) {
    faults.set(function, to_text({fault.kind, fault.times, fault.delay.count()}));
    if (fault.times <= 0) faults.erase(function);
  }

  void note_call(const std::string& function) {
    if (calls.size() > kCallBytes) calls.erase(0, calls.find('\n') + 1);
    append_quoted(calls, function);
    calls += '\n';
  }
};

Simulator::Simulator(Loop& loop, const Path& file) : Simulator(loop, store::open_simulated(file)) {}

Simulator::Unit Simulator::load(std::string_view device) {
  Unit unit;
  database_->query("SELECT * FROM simulated WHERE name = $1", {device}, [&](store::Row row) {
    unit = {State::from_text(std::string(row[1].text)),
            network::Attributes::from_text(std::string(row[2].text)), std::string(row[3].text),
            Time(Duration(row[4].integer))};
  });
  return unit;
}

void Simulator::save(std::string_view device, const Unit& unit) {
  database_->put(store::kSimulated, store::Values{device, unit.state.text(), unit.faults.text(), unit.calls,
                                                  unit.busy_until.time_since_epoch().count()});
}

void Simulator::change(std::string_view device, const std::function<void(Unit&)>& edit) {
  database_->transact([&] {
    Unit unit = load(device);
    edit(unit);
    save(device, unit);
  });
}

device::Reply Simulator::serve(const device::Job& job, const device::Call& call, Duration& longest) {
  if (job.action == Action::confirm) return {Outcome::unchanged};
  Unit unit = load(call.device);
  if (job.action == Action::probe)
    return {loop_.now() < unit.busy_until ? Outcome::unknown : Outcome::unchanged};

  const std::string& function = job.action == Action::undo ? job.function.undo : job.function.name;
  std::optional<Fault> fault = unit.fault(function);
  const bool unreachable = fault && fault->kind == Fault::Kind::unreachable;
  device::Reply reply = {.outcome = Outcome::failed, .untouched = true};
  try {
    if (unreachable) {
      reply.message = "cannot be reached (simulated)";
    } else if (job.action == Action::propose) {
      return propose(job, call, unit.state);
    } else if (job.action == Action::read) {
      reply = read(job, call, unit.state);
    } else {
      reply = job.action == Action::perform ? perform(call, unit.state) : undo(call, unit.state);
    }
  } catch (const std::exception& refusal) {
    reply.message = refusal.what();
    return reply;
  }

  if (fault && fault->kind == Fault::Kind::fail) {
    reply = {Outcome::failed, "simulated failure"};
  } else if (fault && fault->kind == Fault::Kind::delay) {
    unit.busy_until = loop_.now() + fault->delay;
    longest = std::max(longest, std::min(fault->delay, job.function.timeout));
    if (fault->delay > job.function.timeout) {
      reply = {Outcome::unknown, fmt::format("no answer within {} s", to_seconds(job.function.timeout))};
    }
  }
  if (fault) unit.set_fault(function, {fault->kind, fault->times - 1, fault->delay});
  if (!unreachable) unit.note_call(function);
  save(call.device, unit);
  return reply;
}

void Simulator::run(device::Job job, Done done) {
  std::vector<device::Reply> replies;
  replies.reserve(job.calls.size());
  Duration longest{0};
  try {
    database_->transact([&] {
      for (const device::Call& call : job.calls) replies.push_back(serve(job, call, longest));
    });
  } catch (const std::exception& error) {
    replies.assign(job.calls.size(),
                   {.outcome = Outcome::failed, .message = error.what(), .untouched = true});
  }
  if (longest == Duration(0)) return done(std::move(replies));
  const auto timer = delays_.emplace(delays_.end());
  *timer = loop_.after(longest, [this, timer, done = std::move(done), replies = std::move(replies)] {
    done(replies);
    delays_.erase(timer);
  });
}

Json Simulator::show(std::string_view device) {
  const Unit unit = load(device);
  Json shown = describe(unit.state);
  Json& calls = shown["calls"] = Json::array();
  for (std::string_view rest = unit.calls; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
    calls.push_back(unquote(rest.substr(0, rest.find('\n'))));
  }
  return shown;
}

void Simulator::plant(std::string_view device, const std::string& function, const Fault& fault) {
  change(device, [&](Unit& unit) { unit.set_fault(function, fault); });
}

void Simulator::edit_by_hand(std::string_view device, const network::Attributes& attributes) {
  change(device, [&](Unit& unit) { sim::edit_by_hand(unit.state, attributes); });
}

}  // namespace interlock::sim
