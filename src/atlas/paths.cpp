#include "atlas/paths.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.hpp"
#include "network/link.hpp"

namespace interlock::atlas {
namespace {

constexpr std::size_t kMostHops = 64;
constexpr NameId kUnreached = ~NameId{0};

// Writes the hops, and returns what stopped it short.
std::string follow_layer(JsonWriter& out, const Fleet& fleet, NameId from, NameId to, std::size_t layer) {
  const Router destination(fleet, to);
  std::vector<NameId> passed;
  for (NameId at = from;;) {
    const std::string& name = fleet.names().name(at);
    const Router router(fleet, at);
    const std::string* const port = at == to ? nullptr : router.port_to(destination, layer);
    out.open('{').key("device").string(name);
    (port == nullptr ? out : out.key("port").string(*port)).close('}');
    if (at == to) return "";
    if (port == nullptr) return fmt::format("there is no route on {}", name);
    if (std::ranges::count(passed, at) > 0) return "the routes form a loop";
    if (passed.size() == kMostHops) return fmt::format("the path has over {} hops", kMostHops);
    const auto next = router.peer_at(*port);
    if (!next) return fmt::format("no link is known at {} of {}", *port, name);
    passed.push_back(std::exchange(at, *next));
  }
}

// For each device, the next on a shortest way to `goal`.
std::vector<NameId> steps_towards(const Fleet& fleet, NameId goal) {
  const std::vector<Census::Ends>& links = fleet.census.links();
  std::vector<std::size_t> starts(fleet.visible.size() + 1);
  for (const auto& [a, z] : links) ++starts[a], ++starts[z];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<NameId> neighbours(starts.back());
  for (const auto& [a, z] : links) neighbours[--starts[a]] = z, neighbours[--starts[z]] = a;

  std::vector<NameId> next(fleet.visible.size(), kUnreached);
  std::vector<NameId> reached = {next[goal] = goal};
  for (std::size_t done = 0; done < reached.size(); ++done) {
    const NameId at = reached[done];
    for (const NameId peer : std::span(neighbours).subspan(starts[at], starts[at + 1] - starts[at])) {
      if (next[peer] != kUnreached || !fleet.visible[peer]) continue;
      next[peer] = at;
      reached.push_back(peer);
    }
  }
  return next;
}

std::string follow_links(JsonWriter& out, const Fleet& fleet, NameId from, NameId to) {
  const std::vector<NameId> next = steps_towards(fleet, to);
  for (std::size_t hops = 0; hops <= kMostHops; ++hops, from = next[from]) {
    out.open('{').key("device").string(fleet.names().name(from)).close('}');
    if (from == to) return "";
    if (next[from] == kUnreached) return "no links join them";
  }
  return fmt::format("the path has over {} hops", kMostHops);
}

}  // namespace

Router::Router(const Fleet& fleet, NameId id) {
  const std::string& name = fleet.names().name(id);
  try {
    state_ = rollout::RouterState::from_json(fleet.record(id).attributes.get("fabric"), name);
  } catch (const Error&) {
    return;  // The attribute is the user's own, and means something else.
  }
  if (state_.layers.empty()) return;
  for (const std::string& key : fleet.census.inventory().links_at(name)) {
    network::Link link = network::Link::from_key(key);
    if (link.a_end != name) link = link.reversed();
    const auto peer = fleet.names().find(link.z_end);
    if (peer && fleet.visible[*peer]) peers_[link.a_port] = *peer;
  }
}

const std::string* Router::port_to(const Router& destination, std::size_t layer) const {
  const rollout::Id number = destination.state_.number;
  if (layer >= layers() || number >= state_.layers[layer].size()) return nullptr;
  const rollout::Port port = state_.layers[layer][number];
  return port == fabric::kNoPort ? nullptr : &state_.neighbours[port].port;
}

std::optional<NameId> Router::peer_at(const std::string& port) const {
  const auto found = peers_.find(port);
  return found == peers_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<NameId> Router::next_hops(std::size_t layer) const {
  std::vector<NameId> hops;
  for (std::size_t port = 0; layer < layers() && port < state_.neighbours.size(); ++port) {
    const auto peer = peer_at(state_.neighbours[port].port);
    if (peer && std::ranges::count(state_.layers[layer], port) > 0) hops.push_back(*peer);
  }
  return hops;
}

std::string trace_paths(const Fleet& fleet, std::string_view from, std::string_view to) {
  const NameId source = fleet.find(from);
  const NameId target = fleet.find(to);
  const std::size_t layers = std::min<std::size_t>(
      {Router(fleet, source).layers(), Router(fleet, target).layers(), rollout::kMaxDeployedLayers});
  JsonWriter out;
  out.open('{').key("paths").open('[');
  for (std::size_t layer = 0; layer < std::max<std::size_t>(layers, 1); ++layer) {
    out.open('{');
    if (layers > 0) out.key("layer").number(layer);
    out.key("hops").open('[');
    const std::string problem = layers > 0 ? follow_layer(out, fleet, source, target, layer)
                                           : follow_links(out, fleet, source, target);
    out.close(']');
    (problem.empty() ? out : out.key("problem").string(problem)).close('}');
  }
  return out.close(']').close('}').take();
}

}  // namespace interlock::atlas
