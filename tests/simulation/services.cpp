// Two services for the real host. An instance of either puts a port of its own name on some spines. That of
// `plain` is described by its value. That of `staged`, a nano service, is described by "first" in one stage
// and by its value in the next.

#include "base/off_loop.hpp"
#include "service/host/host.hpp"
#include "service/requests.hpp"
#include "tests/simulation/actors.hpp"

namespace interlock {

// Takes the place of the program's own, which uses a thread. Other work goes on before the answer comes.
Async<> off_loop(Loop& loop, std::function<void()> work) {
  work();
  Pending<> done(loop);
  const std::function<void()> deliver = [deliverer = done.deliverer()] { deliverer({}); };
  const Loop::Timer timer = loop.after(Duration(5), deliver);
  co_await done;
}

}  // namespace interlock

namespace interlock::simulation {
namespace {

constexpr std::string_view kRouterModule = R"(module router {
  namespace "urn:router"; prefix r;
  list port { key name; leaf name { type string; } leaf description { type string; } }
})";

constexpr std::string_view kServiceModule = R"(module ports {
  yang-version 1.1; namespace "urn:ports"; prefix p; import tailf-ncs { prefix ncs; }
  grouping fields { leaf name { type string; } leaf value { type string; } leaf-list spine { type string; } }
  list plain { key name; uses fields; uses ncs:service-data; ncs:servicepoint plain; }
  list staged { key name; uses fields; uses ncs:service-data; uses ncs:nano-plan-data; ncs:servicepoint staged; }
  identity first { base ncs:plan-state; }
  identity second { base ncs:plan-state; }
  ncs:plan-outline outline {
    ncs:component-type "ncs:self" {
      ncs:state "ncs:init";
      ncs:state "p:first" { ncs:create { ncs:nano-callback; ncs:force-commit; } }
      ncs:state "p:second" { ncs:create { ncs:nano-callback; } }
      ncs:state "ncs:ready";
    }
  }
  ncs:service-behavior-tree staged {
    ncs:plan-outline-ref outline;
    ncs:selector { ncs:create-component "'self'" { ncs:component-type-ref "ncs:self"; } }
  }
})";

std::string port_template(std::string_view place, std::string_view description) {
  return fmt::format(R"(<config-template xmlns="http://tail-f.com/ns/config/1.0" {}>
    <devices xmlns="http://tail-f.com/ns/ncs"><?foreach {{/spine}}?><device><name>{{.}}</name><config>
      <port xmlns="urn:router"><name>{{/name}}</name><description>{}</description></port>
    </config></device><?end?></devices></config-template>)",
                     place, description);
}

Contents::Records package_records() {
  constexpr std::string_view kState = R"(servicepoint="staged" componenttype="ncs:self" state="p:{}")";
  const service::Package router("router", {{"src/yang/router.yang", std::string(kRouterModule)}});
  const service::Package ports(
      "ports", {{"src/yang/ports.yang", std::string(kServiceModule)},
                {"templates/plain.xml", port_template(R"(servicepoint="plain")", "{/value}")},
                {"templates/first.xml", port_template(fmt::format(kState, "first"), "first")},
                {"templates/second.xml", port_template(fmt::format(kState, "second"), "{/value}")}});
  Contents::Records records;
  for (const service::Package* package : {&router, &ports})
    records[std::string(service::kPackagePrefix) + package->name].notes.set("package", package->to_text());
  return records;
}

// By spine and port, the description.
using Ports = std::map<std::string, std::map<std::string, std::string>>;

Ports ports_asked_for(const Contents& contents) {
  Ports ports;
  for (const auto& [key, record] : contents.resources()) {
    if (!key.starts_with("/ports:") || !record.notes.find("data")) continue;
    const Json instance = record.notes.get("data").front().at(0);
    const std::string name = instance.at("name");
    for (const Json& spine : instance.value("spine", Json::array()))
      ports[spine][name] = instance.at("value");
  }
  return ports;
}

}  // namespace

void install_services(World& world) {
  static const Contents::Records kPackages = package_records();
  world.contents.records[2] = kPackages;
}

Async<> change_service(World& world, service::Host& host) {
  const std::string name = world.dice.pick({"a", "b", "n", "m"});
  const std::string list = name < "m" ? "ports:plain" : "ports:staged";
  const std::string path = fmt::format("/{}[name='{}']", list, name);
  const bool deletes = world.contents.resources().contains(path) && world.dice.one_in(3);
  const Json instance = {
      {"name", name}, {"value", world.fresh_value()}, {"spine", world.dice.some(kSpines, 3)}};
  const Json fields = {{"path", path}, {"data", {{list, Json::array({instance})}}}};
  const std::string operation = deletes ? "delete" : "replace";
  world.chronicle.note("services: asked to {} {}", operation, deletes ? path : to_text(instance));

  service::Course course = {world.caller};
  course.options.lock_timeout = std::chrono::seconds(10);
  service::Request request = service::read_request(operation, fields);
  world.chronicle.count("services: changes asked for");
  co_await host.submit(std::move(course), operation, std::move(request), true);
  world.chronicle.count("services: changes committed");
}

void check_services(World& world) {
  if (world.checker.stage_was_released()) return;
  Ports asked = ports_asked_for(world.contents);
  for (const std::string& spine : kSpines) {
    const Json config = world.contents.devices().at(spine).notes.get("config");
    std::map<std::string, std::string> ports;
    for (const Json& port : config.contains("router:port") ? config["router:port"] : Json::array()) {
      const std::string name = port.at("name");
      // A plan that a fault stopped waits for a person.
      const bool stopped = port.at("description") == "first" && asked[spine].contains(name);
      ports[name] = stopped ? asked[spine][name] : port.value("description", "");
      world.chronicle.count(stopped ? "services: ports left at the first stage" : "services: ports compared");
    }
    world.chronicle.require(ports == asked[spine], kTruth, "{} has the ports {}, and the services ask for {}",
                            spine, to_text(ports), to_text(asked[spine]));
  }
}

}  // namespace interlock::simulation
