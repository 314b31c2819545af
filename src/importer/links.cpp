#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "importer/merge.hpp"
#include "network/link.hpp"

namespace interlock::importer {
namespace {

using network::Link;
using network::Subject;

Merge::Place place_of(const Link& link) { return {link.key(), link.label()}; }

// The same for both directions.
std::string undirected_key(const Link& link) {
  return std::tie(link.a_end, link.a_port) <= std::tie(link.z_end, link.z_port) ? link.key()
                                                                                : link.reversed().key();
}

class LinkMerger {
 public:
  LinkMerger(Merge& merge, const Identities& identities, const std::vector<std::string>& devices)
      : merge_(merge) {
    for (const std::string& key : merge.view.links_within(devices)) {
      Stored stored = {Link::from_key(key)};
      stored.renamed = stored.link;
      for (std::string* end : {&stored.renamed.a_end, &stored.renamed.z_end}) {
        if (const auto to = merge.renamed.find(*end); to != merge.renamed.end()) *end = to->second;
      }
      if (merge.removed.contains(stored.link.a_end) || merge.removed.contains(stored.link.z_end)) {
        merge.remove(Subject::link, place_of(stored.link));
      } else {
        stored_.emplace(undirected_key(stored.renamed), stored);
      }
    }
    for (const std::string* name : identities.absent) absent_.insert(*name);
    const auto& rows = merge.request.inventory.devices;
    for (std::size_t row = 0; row < rows.size() && !merge.request.inventory.links.empty(); ++row) {
      const std::string* name = &identities.matches[row].name;
      by_id_.emplace(rows[row].id, name);
      if (!by_name_.emplace(rows[row].name, name).second) by_name_[rows[row].name] = nullptr;
    }
  }

  void run() {
    for (const formats::Link& listed : merge_.request.inventory.links) merge_listed(listed);
    for (const auto& [key, stored] : stored_) settle_unlisted(stored);
  }

 private:
  struct Stored {
    Link link;
    Link renamed;
  };

  // The name of the device at this end, or null and the reason. A table of links may join devices from
  // elsewhere.
  const std::string* device_at(const formats::Link::End& end, std::string& why) const {
    if (end.id.empty() && end.device.empty()) {
      why = "one of its ends names no device";
      return nullptr;
    }
    const auto& index = end.id.empty() ? by_name_ : by_id_;
    if (const auto found = index.find(end.id.empty() ? end.device : end.id); found != index.end()) {
      if (found->second == nullptr) why = "several devices have the name of one of its ends";
      return found->second;
    }
    const bool by_name = end.id.empty() || by_id_.empty();
    if (by_name && merge_.view.device(end.device) != nullptr && !merge_.removed.contains(end.device) &&
        !merge_.renamed.contains(end.device)) {
      return &end.device;
    }
    why = "one of its ends is not among the devices";
    return nullptr;
  }

  void merge_listed(const formats::Link& listed) {
    std::string why;
    const std::string* a = device_at(listed.a, why);
    const std::string* z = device_at(listed.z, why);
    if (!why.empty()) {
      return merge_.report.skipped.push_back(
          {Link{listed.a.device, listed.a.port, listed.z.device, listed.z.port}.label(), why});
    }
    Link link = {*a, listed.a.port, *z, listed.z.port};
    link.index = parallels_[undirected_key(link)]++;
    if (link.index > 0 && !link.a_port.empty() && !link.z_port.empty()) {
      return merge_.report.skipped.push_back({link.label(), "it is listed twice"});
    }
    if (!stored_.empty()) ports_.insert({{link.a_end, link.a_port}, {link.z_end, link.z_port}});

    const auto stored = stored_.extract(undirected_key(link));
    const bool flipped = stored && stored.mapped().renamed.key() != link.key();
    const Attributes attributes = flipped ? other_way_round(listed.attributes) : listed.attributes;
    const std::string fingerprint = fingerprint_of(attributes);
    const Attributes unresolved = flipped ? other_way_round(listed.unresolved) : listed.unresolved;
    if (!unresolved.empty()) merge_.report.note_unresolved(link.label(), unresolved);
    const Listed values = {
        {.source = merge_.request.source, .fingerprint = fingerprint}, attributes, unresolved};
    if (stored) {
      merge_.update(Subject::link, place_of(stored.mapped().link), place_of(stored.mapped().renamed), values);
    } else {
      merge_.add(Subject::link, place_of(link), values);
    }
  }

  // A stored link keeps its direction, so attributes such as a_ipv4 and z_ipv4 change places.
  static Attributes other_way_round(const Attributes& attributes) {
    formats::ObjectBuilder swapped;
    for (const auto& member : attributes) {
      std::string name = member.name();
      if (name.starts_with("a_") || name.starts_with("z_")) name[0] = name[0] == 'a' ? 'z' : 'a';
      swapped.set(name, member.value);
    }
    return swapped.finish();
  }

  bool is_recabled(const Link& link) const {
    return (!link.a_port.empty() && ports_.contains({link.a_end, link.a_port})) ||
           (!link.z_port.empty() && ports_.contains({link.z_end, link.z_port}));
  }

  // An imported link goes when its source drops it or another takes its port. It stays while one of its
  // devices is merely absent, and while it has values from tasks.
  void settle_unlisted(const Stored& stored) {
    const Merge::Place from = place_of(stored.link);
    const network::Record& record = *merge_.view.find(Subject::link, from.key);
    const std::vector<Origin> origins = origins_of(record);
    const bool ours = std::ranges::count(origins, merge_.request.source, &Origin::source) > 0;
    const bool waits = absent_.contains(stored.link.a_end) || absent_.contains(stored.link.z_end);
    const bool dropped = ours && (merge_.request.prune || !waits);
    const bool gone = (dropped && origins.size() == 1) || (!origins.empty() && is_recabled(stored.renamed));
    if (gone && (merge_.request.prune || is_as_imported(record))) return merge_.remove(Subject::link, from);
    if (gone)
      merge_.report.kept.push_back(
          {from.label, "the source no longer lists it, but tasks have changed it; --prune removes it"});
    merge_.patch(Subject::link, from, place_of(stored.renamed),
                 dropped && !gone ? merge_.disowning(record) : network::Record());
  }

  Merge& merge_;
  std::map<std::string, Stored> stored_;  // Those not yet listed, by undirected key after renaming.
  std::unordered_set<std::string_view> absent_;
  std::unordered_map<std::string_view, const std::string*> by_id_, by_name_;  // Null for a repeated name.
  std::unordered_map<std::string, int> parallels_;
  std::set<std::pair<std::string, std::string>> ports_;  // Those that the source's links use.
};

}  // namespace

void merge_links(Merge& merge, const Identities& identities, const std::vector<std::string>& devices) {
  LinkMerger(merge, identities, devices).run();
}

}  // namespace interlock::importer
