#include "tests/simulation/world.hpp"

#include "network/link.hpp"

namespace interlock::simulation {

Async<> World::sleep(Duration delay) {
  Pending<> woken(loop);
  const std::function<void()> wake = [deliver = woken.deliverer()] { deliver({}); };
  const Loop::Timer timer = loop.after(delay, wake);
  co_await woken;
}

void populate(World& world) {
  for (const std::string name : {"h1", "h2", "l1", "l2", "l3", "s1", "s2", "s3", "s4"}) {
    network::Attributes& attributes = world.contents.records[0][name].attributes;
    attributes.set("unit", world.fresh_value());
    attributes.set("role", name[0] == 'h' ? R"("host")" : R"("backup")");
    if (name[0] == 's') attributes.set("device_type", R"("router")");
  }
  for (const auto& [a_end, z_end] :
       {std::pair("h1", "s1"), {"h1", "s2"}, {"h2", "s3"}, {"h2", "s4"}, {"l1", "l2"}}) {
    world.contents.records[1].try_emplace(network::Link{a_end, "", z_end, ""}.key());
  }
}

std::string text_of(const Rules& rules) {
  std::string text;
  if (rules.two_spines_serve)
    text +=
        R"(constraint global two_spines_serve { count (d in devices "s.*" where $d.drained false) >= 2 } )";
  if (rules.hosts_have_a_spine)
    text +=
        R"(constraint global hosts_have_a_spine { connected (h in devices "h.*") to (s in devices "s.*") } )";
  if (rules.one_primary)
    text += R"(constraint global one_primary { count (d in devices where $d.role "primary") <= 1 } )";
  return text;
}

std::shared_ptr<const device::Library> library_edition(bool second) {
  const auto edition = [](const char* wipe) {
    return std::make_shared<const device::Library>(device::Library::Files{
        {"functions/capture.yaml", "kind: undo-with\nundo: stop\nsets: {capturing: true}"},
        {"functions/stop.yaml", "kind: undo-with\nundo: capture\nsets: {capturing: false}"},
        {"functions/wipe.yaml", wipe}});
  };
  static const std::array kEditions = {edition("kind: irreversible"),
                                       edition("kind: irreversible\ntimeout: 9")};
  return kEditions.at(second ? 1 : 0);
}

}  // namespace interlock::simulation
