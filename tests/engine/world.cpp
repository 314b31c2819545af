#include "tests/engine/world.hpp"

#include <fmt/format.h>

namespace interlock::testing {
namespace {

using engine::Mode;
using network::Subject;

const device::Library::Files kFunctions = {
    {"functions/start.yaml", "kind: undo-with\nundo: halt\nsets: {running: true}"},
    {"functions/halt.yaml", "kind: undo-with\nundo: start\nsets: {running: false}"},
    {"functions/install.yaml", "kind: push\nrun: {any: install}"},
    {"functions/wipe.yaml", "kind: irreversible"},
};

Async<Json> link_neighbours(engine::Engine& engine, TaskId task, Names names) {
  engine::Transaction transaction = co_await engine.enter(task);
  const engine::AreaId area = transaction.open({.names = names});
  for (std::size_t i = 1; i < names.size(); ++i) {
    const network::Link link = {names[i - 1], "right", names[i], "left"};
    co_await engine::add_link(transaction, area, link, network::Attributes());
  }
  co_return Json();
}

}  // namespace

World::World(const Names& names)
    : caller{"operator", std::make_shared<device::Access>(), std::make_shared<device::Library>(kFunctions)} {
  restart();
  const TaskId task = begin();
  act(task, "add", names);
  wait(link_neighbours(*engine_, task, names));
  commit(task);
}

void World::run(device::Job job, Done done) {
  if (job.action == device::Action::undo && job.function.name == "install") {
    for (const device::Call& call : job.calls) reinstalled.push_back(call.restored.get("firmware"));
  }
  devices.run(std::move(job), std::move(done));
}

void World::restart() {
  engine_.reset();
  const auto page = [this](TaskId task, const std::string&, const device::Access&) { paged.push_back(task); };
  engine_ = std::make_unique<engine::Engine>(loop, store, static_cast<device::Drivers&>(*this), caller.access,
                                             page);
  loop.run_for(Duration(0));
}

Async<Json> World::start(TaskId task, std::string order, engine::Selector selector) {
  const std::size_t space = order.find(' ');
  const std::size_t equals = order.find('=');
  const std::string verb = order.substr(0, space);
  const std::string name = order.substr(space + 1, equals - space - 1);
  selector.create = verb == "add";
  engine::Transaction transaction = co_await engine_->enter(task);
  const engine::AreaId area = transaction.open(selector);
  Json read = Json::object();
  if (verb == "set" || verb == "link") {
    const engine::Values values = {quote(order.substr(equals + 1))};
    co_await engine::set_attribute(transaction, area, verb == "set" ? Subject::device : Subject::link, name,
                                   values);
  } else if (verb == "get") {
    const Names members = co_await transaction.devices(area, Mode::shared);
    for (const std::string& device : members)
      read[device] = transaction.view(area).device(device)->attributes.get(name);
  } else if (verb == "add") {
    std::vector<std::pair<std::string, network::Attributes>> added;
    for (const std::string& device : selector.names) added.emplace_back(device, network::Attributes());
    co_await engine::add_devices(transaction, area, added);
  } else if (verb == "remove") {
    co_await engine::remove_devices(transaction, area, selector.names);
  } else if (verb == "rename") {
    co_await engine::rename_device(transaction, area, selector.names.at(0), name);
  } else {
    engine::Invocation invocation = {verb == "atomic" ? name : verb};
    invocation.atomic = verb == "atomic";
    const engine::Transaction::Applied applied = co_await transaction.apply(area, invocation);
    if (applied.failure) throw Error(*applied.failure);
  }
  co_return read;
}

Json World::commit(TaskId task) { return Json::parse(wait(engine_->commit(task, engine::Detail::outcomes))); }

Json World::abort(TaskId task) {
  return Json::parse(
      wait(engine_->abort(task, Error(Error::Kind::failed, "script error"), engine::Detail::outcomes)));
}

Json World::roll_back(TaskId task, const engine::Remedy& remedy) {
  return Json::parse(wait(engine_->roll_back(task, remedy, caller)));
}

Json World::release(TaskId task, const engine::Remedy& remedy) {
  return Json::parse(wait(engine_->release(task, remedy, caller)));
}

Json World::stored() const {
  const network::Draft view(engine_->inventory());
  Json records = Json::object();
  for (const std::string& name : view.devices(region::Region::from_pattern(".*"))) {
    records[name] = view.device(name)->attributes.to_json();
    records[name].update(view.device(name)->notes.to_json());
    for (const std::string& key : view.links_at(name)) {
      records[network::Link::from_key(key).label()] = view.find(Subject::link, key)->attributes.to_json();
    }
  }
  return records;
}

Json World::actual(const Names& names) {
  Json states = Json::object();
  for (const std::string& name : names) {
    states[name] = devices.show(name);
    states[name].erase("calls");
  }
  return states;
}

std::string plan_of(const Json& task) {
  Names steps;
  for (const Json& undo : task.at("rollback")) {
    steps.push_back(
        fmt::format("{}:{}", undo["op"].get<std::string>(), fmt::join(undo["devices"].get<Names>(), ",")));
  }
  return fmt::to_string(fmt::join(steps, " "));
}

}  // namespace interlock::testing
