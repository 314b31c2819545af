#include "atlas/map.hpp"

#include <set>

#include "atlas/paths.hpp"

namespace interlock::atlas {
namespace {

constexpr std::size_t kMostEdges = 4000;
constexpr std::uint8_t kOffTheMap = 255;
static_assert(kMostGroups < kOffTheMap);

using Edge = std::pair<std::size_t, std::size_t>;

std::vector<Member> members_of(const Fleet& fleet, const std::string& by) {
  if (!by.empty()) return fleet.census.column(by).sorted(fleet.devices);
  std::vector<Member> members;
  members.reserve(fleet.devices.size());
  for (const NameId id : fleet.devices) members.push_back({id, fleet.names().name(id)});
  return members;
}

// Writes the groups that it opens on the way.
std::vector<Group> descend(JsonWriter& out, std::span<const Member> members, const MapView& view) {
  std::vector<Group> groups = split(members);
  const auto holds_it = [&](const Group& group) {
    return std::ranges::find(group.members, view.at, &Member::name) != group.members.end();
  };
  out.key("trail").open('[');
  for (std::int64_t depth = 0; !view.at.empty() && depth != view.depth; ++depth) {
    const auto group = std::ranges::find_if(groups, holds_it);
    if (group == groups.end() || group->members.size() == 1) break;
    out.open('{').key("label").string(group->label).key("first").string(group->members[0].name).close('}');
    groups = split(group->members);
  }
  out.close(']');
  return groups;
}

void write_nodes(JsonWriter& out, const Fleet& fleet, const std::vector<Group>& groups, const MapView& view) {
  const bool filtered = !view.pattern.empty() || !view.mark.empty();
  const std::vector<bool> selected = filtered ? fleet.select(view.pattern, view.mark) : std::vector<bool>();
  out.key("nodes").open('[');
  for (const auto& [label, members] : groups) {
    Tally tally;
    for (const Member& member : members) tally.add(fleet.marks[member.id]);
    out.open('{').key("label").string(label).key("first").string(members[0].name);
    tally.write(out.key("group").boolean(members.size() > 1));
    if (filtered)
      out.key("matches").number(
          std::ranges::count_if(members, [&](const Member& member) { return selected[member.id]; }));
    out.close('}');
  }
  out.close(']');
}

// The heaviest, if there are too many to draw.
std::vector<std::pair<Edge, std::size_t>> edges_of(const Census& census,
                                                   const std::vector<std::uint8_t>& node_of) {
  std::vector<std::size_t> counts(kMostGroups * kMostGroups);
  for (const auto& [a_end, z_end] : census.links()) {
    const auto [a, z] = std::minmax(node_of[a_end], node_of[z_end]);
    if (a != z && z != kOffTheMap) ++counts[a * kMostGroups + z];
  }
  std::vector<std::pair<Edge, std::size_t>> edges;
  for (std::size_t pair = 0; pair < counts.size(); ++pair) {
    if (counts[pair] > 0) edges.push_back({{pair / kMostGroups, pair % kMostGroups}, counts[pair]});
  }
  std::ranges::stable_sort(edges, std::greater(), [](const auto& edge) { return edge.second; });
  edges.resize(std::min(edges.size(), kMostEdges));
  return edges;
}

}  // namespace

std::string draw_map(const Fleet& fleet, const MapView& view) {
  const std::vector<Member> members = members_of(fleet, view.by);
  JsonWriter out;
  const std::vector<Group> groups = descend(out.open('{'), members, view);
  write_nodes(out, fleet, groups, view);

  std::vector<std::uint8_t> node_of(fleet.marks.size(), kOffTheMap);
  for (std::size_t node = 0; node < groups.size(); ++node) {
    for (const Member& member : groups[node].members) node_of[member.id] = node;
  }
  std::size_t layers = 0;
  std::set<Edge> in_layer;
  for (std::size_t node = 0; node < groups.size(); ++node) {
    if (groups[node].members.size() > 1 || (layers > 0 && !view.layer)) continue;
    const Router router(fleet, groups[node].members[0].id);
    layers = std::max(layers, router.layers());
    for (const NameId peer : view.layer ? router.next_hops(*view.layer) : std::vector<NameId>())
      in_layer.insert(std::minmax<std::size_t>({node, node_of[peer]}));
  }

  out.key("layers").number(layers).key("edges").open('[');
  for (const auto& [edge, links] : edges_of(fleet.census, node_of)) {
    out.open('{').key("a").number(edge.first).key("z").number(edge.second).key("links").number(links);
    if (in_layer.contains(edge)) out.key("in_layer").boolean(true);
    out.close('}');
  }
  out.close(']').key("located").open('[');
  for (const std::string& name : view.locate) {
    const auto id = fleet.names().find(name);
    const std::uint8_t node = id ? node_of[*id] : kOffTheMap;
    node == kOffTheMap ? out.raw("null") : out.number(node);
  }
  return out.close(']').close('}').take();
}

}  // namespace interlock::atlas
