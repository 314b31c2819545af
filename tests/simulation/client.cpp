#include "tests/simulation/client.hpp"

#include "engine/edits.hpp"

namespace interlock::simulation {
namespace {

using engine::Mode;

constexpr std::array kEdits = {"set", "promote", "demote", "add", "remove", "rename", "link"};

// The names that a pattern covers, devices or not. Patterns are "[INITIALS].*".
Names names_under(const std::string& pattern) {
  Names names = pattern.find('l') != std::string::npos ? kLeaves : Names();
  if (pattern.find('s') != std::string::npos) std::ranges::copy(kSpines, std::back_inserter(names));
  return names;
}

}  // namespace

Json take_report(World& world, const std::string& report) {
  world.chronicle.require(report.find(kSecret) == std::string::npos, kNoPretending,
                          "a secret is in the reply {}", report);
  Json parsed = Json::parse(report);
  world.checker.told(parsed);
  return parsed;
}

Async<> Client::begin() {
  id_ = co_await world_.engine->begin(options_, world_.caller);
  const TaskId lender = options_.takes_over.value_or(0);
  world_.checker.began(
      id_, {options_.dry_run, options_.roll_back_on_failure, options_.failure_budget > 0, lender});
  world_.chronicle.note("task {}: begins as {}; dry run {}, rolls back {}, budget {}, takes over {}", id_,
                        options_.name, options_.dry_run, options_.roll_back_on_failure,
                        options_.failure_budget, lender);
  if (options_.dry_run) world_.chronicle.count("tasks: dry runs");
}

Async<> Client::run(const Order& order) {
  world_.chronicle.note("task {}: asks to {}{} {} on {}{}{}", id_, order.atomic ? "atomically " : "",
                        order.verb, order.argument, order.devices.pattern.value_or(""),
                        fmt::join(order.devices.names, ","), order.devices.filter.label());
  engine::Transaction transaction = co_await world_.engine->enter(id_);
  const engine::AreaId area = transaction.open(order.devices);
  if (order.verb == "ping_test") co_return co_await apply(transaction, area, order);
  const Names names = co_await look(transaction, area, order);
  if (std::ranges::count(kEdits, order.verb) > 0) {
    co_await edit(transaction, area, order, names);
  } else if (order.verb != "get") {
    co_await apply(transaction, area, order);
  }
}

// Every order reads what it locks.
Async<Names> Client::look(engine::Transaction& transaction, engine::AreaId area, const Order& order) {
  const engine::Selector& selector = order.devices;
  const Time asked = world_.loop.now();
  Names names = co_await transaction.devices(area, order.verb == "get" ? Mode::shared : Mode::exclusive);
  const Duration waited = world_.loop.now() - asked;
  if (waited > Duration(0)) world_.chronicle.count("locks: granted after a wait");
  const bool plain = selector.filter.empty() && options_.each == 0;
  world_.chronicle.require(waited <= options_.lock_timeout || !plain || options_.takes_over, kProgress,
                           "task {} waited past its timeout", id_);
  world_.chronicle.require(
      !names.empty() || selector.create || options_.failure_budget > 0 || options_.each > 0, kNoPretending,
      "task {} opened a region that matches nothing", id_);
  for (const std::string& name : plain&& selector.pattern ? names_under(*selector.pattern) : names) {
    const std::string value = firmware_of(transaction.view(area).device(name));
    if (selector.snapshot) {
      world_.checker.read_unlocked(name, value);
    } else {
      world_.checker.read(id_, name, value);
    }
  }
  co_return names;
}

Async<> Client::edit(engine::Transaction& transaction, engine::AreaId area, const Order& order,
                     const Names& names) {
  std::vector<std::pair<std::string, std::string>> written;
  if (order.verb == "add") {
    std::vector<std::pair<std::string, network::Attributes>> added(1);
    added[0].first = order.argument;
    added[0].second.set("unit", world_.fresh_value());
    co_await engine::add_devices(transaction, area, added);
    written = {{order.argument, "null"}};
  } else if (names.empty()) {
    co_return;
  } else if (order.verb == "remove") {
    const Names one = {names[0]};
    co_await engine::remove_devices(transaction, area, one);
    written = {{names[0], std::string(kAbsent)}};
  } else if (order.verb == "rename") {
    written = {{order.argument, firmware_of(transaction.view().device(names[0]))},
               {names[0], std::string(kAbsent)}};
    co_await engine::rename_device(transaction, area, names[0], order.argument);
  } else if (order.verb == "link") {
    const network::Link link = {names.front(), "", names.back(), ""};
    if (names.size() > 1) co_await engine::add_link(transaction, area, link, network::Attributes());
  } else {
    const bool sets = order.verb == "set";
    const engine::Values values = {sets ? order.argument
                                        : quote(order.verb == "promote" ? "primary" : "backup")};
    const std::string attribute = sets ? "firmware" : "role";
    co_await engine::set_attribute(transaction, area, network::Subject::device, attribute, values);
    for (const std::string& name : sets ? names : Names()) written.emplace_back(name, order.argument);
  }
  for (const auto& [name, value] : written) world_.checker.wrote(id_, name, value);
}

Async<> Client::apply(engine::Transaction& transaction, engine::AreaId area, const Order& order) {
  if (order.atomic) world_.checker.allow_undoing(id_);
  const engine::Invocation invocation = {.function = order.verb, .atomic = order.atomic};
  const engine::Transaction::Applied applied = co_await transaction.apply(area, invocation);
  if (applied.failure) throw Error(*applied.failure);
}

Async<Json> Client::end(std::optional<Error> cause) {
  world_.chronicle.note("task {}: asks to {}", id_,
                        cause ? std::string("abort: ") + cause->what() : "commit");
  std::string report;
  if (cause) {
    report = co_await world_.engine->abort(id_, *cause, engine::Detail::summary);
  } else {
    report = co_await world_.engine->commit(id_, engine::Detail::summary);
  }
  for (const auto& [words, event] : {std::pair("deadlock with", "locks: deadlocks broken"),
                                     {"timed out after", "locks: waits that timed out"},
                                     {"it would break", "rules: moves refused"},
                                     {" over rule ", "rules: waits that failed"},
                                     {"was silent for", "tasks: leases that ran out"},
                                     {R"("tolerated")", "tasks: with failures within a budget"}}) {
    if (report.find(words) != std::string::npos) world_.chronicle.count(event);
  }
  Json ended = take_report(world_, report);
  world_.chronicle.require(ended["state"] != "running" && ended["state"] != "waiting", kDurability,
                           "task {} was ended, and is reported as going on", id_);
  co_return ended;
}

}  // namespace interlock::simulation
