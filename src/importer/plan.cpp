#include "importer/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "importer/merge.hpp"

namespace interlock::importer {
namespace {

using network::Change;
using network::Subject;

void merge_device(Merge& merge, const formats::Device& row, const Identities::Match& match) {
  const std::string fingerprint = fingerprint_of(row.attributes);
  const Listed listed = {
      {merge.request.source, row.name, row.id, fingerprint}, row.attributes, row.unresolved};
  const Merge::Place place = {match.name, match.name};
  if (match.stored == nullptr) {
    merge.add(Subject::device, place, listed);
  } else {
    merge.update(Subject::device, {*match.stored, *match.stored}, place, listed);
  }
  if (match.name != row.name && (match.stored == nullptr || *match.stored != match.name)) {
    merge.report.warnings.push_back({match.name, row.name.empty()
                                                     ? "it has no name in the source"
                                                     : "its name in the source is another device's too"});
  }
  merge.report.note_unresolved(match.name, row.unresolved);
}

void merge_absent(Merge& merge, const std::string& name) {
  const network::Record& record = *merge.view.device(name);
  if (!merge.request.prune) {
    merge.report.kept.push_back({name, "the source no longer lists it; --prune removes it"});
  } else if (origins_of(record).size() == 1) {
    merge.remove(Subject::device, {name, name});
  } else {
    merge.report.kept.push_back({name, "this source no longer lists it, but another does"});
    merge.patch(Subject::device, {name, name}, {name, name}, merge.disowning(record));
  }
}

// Links go before their devices do, and come after. All removals are first, so that names can be swapped.
int stage_of(const Change& change) {
  const bool device = change.subject == Subject::device;
  if (change.kind == Change::Kind::remove) return device ? 1 : 0;
  return device ? 2 : 3;
}

}  // namespace

Plan plan_import(const Request& request, const network::Draft& view, bool preview) {
  const std::vector<std::string> devices = view.devices(region::Region::from_pattern(".*"));
  const Identities identities = identify(request, view, devices);
  if (request.prune && identities.matches.empty() && !identities.absent.empty()) {
    reject("{} lists no device at all, as after a failed export, so --prune would remove all {} of it",
           request.source, count_of(identities.absent.size(), "device"));
  }
  Merge merge = {request, view, Report(preview)};
  merge.changes.reserve(identities.matches.size() + request.inventory.links.size());
  for (std::size_t row = 0; row < identities.matches.size(); ++row) {
    merge_device(merge, request.inventory.devices[row], identities.matches[row]);
  }
  for (const std::string* name : identities.absent) merge_absent(merge, *name);
  merge_links(merge, identities, devices);
  if (!std::ranges::is_sorted(merge.changes, {}, stage_of))
    std::ranges::stable_sort(merge.changes, {}, stage_of);
  return {std::move(merge.changes), merge.report.finish()};
}

}  // namespace interlock::importer
