#include "atlas/listings.hpp"

#include <nlohmann/json.hpp>

#include "config/pushed.hpp"
#include "network/link.hpp"

namespace interlock::atlas {
namespace {

constexpr std::size_t kMostDrifted = 20;
constexpr std::size_t kMostLinks = 1000;

void write_marks(JsonWriter& out, Marks marks) {
  out.key("marks").open('[');
  for (std::size_t mark = 0; mark < kMarkNames.size(); ++mark) {
    if ((marks & bit_of(mark)) != 0) out.string(kMarkNames.at(mark));
  }
  out.close(']');
}

// A check knows more than the note that a release leaves.
void write_drift(JsonWriter& out, const Fleet& fleet, NameId id) {
  if (const Drift* const drift = fleet.census.drift_of(fleet.names().name(id))) {
    out.key("state").string("drifted").key("checked").string(format_time(drift->checked));
    out.key("difference").string(drift->difference);
  } else {
    out.key("state").raw(fleet.record(id).notes.find("sync").value_or("null"));
  }
}

void write_links(JsonWriter& out, const Fleet& fleet, const std::string& name) {
  const network::Inventory& inventory = fleet.census.inventory();
  std::vector<std::pair<network::Link, const std::string*>> links;
  for (const std::string& key : inventory.links_at(name)) {
    network::Link link = network::Link::from_key(key);
    if (link.a_end != name) link = link.reversed();
    const auto peer = fleet.names().find(link.z_end);
    if (peer && fleet.visible[*peer]) links.emplace_back(std::move(link), &key);
  }
  std::ranges::stable_sort(links, counts_before,
                           [](const auto& entry) -> std::string_view { return entry.first.a_port; });
  out.key("link_count").number(links.size()).key("links").open('[');
  for (const auto& [link, key] : std::span(links).first(std::min(links.size(), kMostLinks))) {
    out.open('{')
        .key("port")
        .string(link.a_port)
        .key("peer")
        .string(link.z_end)
        .key("peer_port")
        .string(link.z_port);
    out.key("attributes").raw(inventory.find(network::Subject::link, *key)->attributes.text()).close('}');
  }
  out.close(']');
}

}  // namespace

void write_overview(JsonWriter& out, const Fleet& fleet) {
  Tally tally;
  out.key("drift").open('[');
  for (const NameId id : fleet.devices) {
    if ((fleet.marks[id] & bit_of(kDrifted)) != 0 && tally.marked[kDrifted] < kMostDrifted) {
      write_drift(out.open('{').key("name").string(fleet.names().name(id)), fleet, id);
      out.close('}');
    }
    tally.add(fleet.marks[id]);
  }
  tally.write(out.close(']'));
}

void write_matches(JsonWriter& out, const Fleet& fleet, const std::vector<bool>& selected,
                   std::string_view after, std::size_t limit) {
  const auto name_of = [&](NameId id) -> std::string_view { return fleet.names().name(id); };
  const auto is_selected = [&](NameId id) -> bool { return selected[id]; };
  out.key("count").number(std::ranges::count_if(fleet.devices, is_selected)).key("devices").open('[');
  auto at = std::ranges::upper_bound(fleet.devices, after, counts_before, name_of);
  for (; (at = std::find_if(at, fleet.devices.end(), is_selected)) != fleet.devices.end() && limit > 0;
       ++at, --limit) {
    after = name_of(*at);
    write_marks(out.open('{').key("name").string(after), fleet.marks[*at]);
    out.close('}');
  }
  out.close(']');
  if (at != fleet.devices.end()) out.key("next").string(after);
}

void write_device(JsonWriter& out, const Fleet& fleet, NameId id) {
  const std::string& name = fleet.names().name(id);
  const network::Record& record = fleet.record(id);
  out.key("name").string(name).key("attributes").raw(record.attributes.text());
  write_marks(out, fleet.marks[id]);
  if ((fleet.marks[id] & bit_of(kDrifted)) != 0) {
    write_drift(out.key("drift").open('{'), fleet, id);
    out.close('}');
  }
  for (const char* note : {"unresolved", "config"}) {
    if (const auto value = record.notes.find(note)) out.key(note).raw(*value);
  }
  out.key("pushed").strings(config::Pushed::labels_in(record.notes.get("pushed")));
  write_links(out, fleet, name);
}

}  // namespace interlock::atlas
