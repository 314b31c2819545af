#include "importer/merge.hpp"

#include <fmt/format.h>

namespace interlock::importer {

using network::Change;
using network::Record;
using network::Subject;

void Merge::add(Subject subject, const Place& place, const Listed& listed) {
  report.added(subject, place.label, listed.attributes);
  changes.push_back({Change::Kind::add, subject, place.key, new_record(listed)});
}

void Merge::remove(Subject subject, const Place& place) {
  report.removed(subject, place.label);
  changes.push_back({Change::Kind::remove, subject, place.key});
  if (subject == Subject::device) removed.insert(place.key);
}

void Merge::update(Subject subject, const Place& from, const Place& to, const Listed& listed) {
  const Record& stored = *view.find(subject, from.key);
  Merged merged = merge_values(stored, listed, request.overwrite);
  for (const std::string& attribute : merged.kept) {
    report.kept.push_back(
        {to.label, fmt::format("a task changed `{}`; --overwrite takes the source's value", attribute)});
  }
  report.merged(subject, to.label, from.label, stored.attributes, merged.patch.attributes);
  patch(subject, from, to, std::move(merged.patch));
}

void Merge::patch(Subject subject, const Place& from, const Place& to, Record patch) {
  if (from.key != to.key) {
    Record moved = *view.find(subject, from.key);
    moved.patch(patch);
    changes.push_back({Change::Kind::remove, subject, from.key});
    changes.push_back({Change::Kind::add, subject, to.key, std::move(moved)});
    if (subject == Subject::device) renamed.emplace(from.key, to.key);
  } else if (!patch.empty()) {
    changes.push_back({Change::Kind::update, subject, to.key, std::move(patch)});
  }
}

Record Merge::disowning(const Record& record) const {
  Record patch;
  patch.notes.set("imported", note_without(record, request.source));
  return patch;
}

}  // namespace interlock::importer
