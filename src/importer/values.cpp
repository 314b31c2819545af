#include "importer/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace interlock::importer {
namespace {

using Member = Attributes::Member;

bool any_gave(const std::vector<Origin>& origins, const Member& attribute) {
  return std::ranges::any_of(origins, [&](const Origin& origin) { return origin.gave(attribute); });
}

// One attribute's value in the store and in the source.
struct ValuePair {
  std::string_view stored = "null";
  std::string_view listed = "null";
};

std::map<std::string_view, ValuePair> paired_values(const Attributes& stored, const Attributes& listed) {
  std::map<std::string_view, ValuePair> pairs;
  for (const Member& member : stored) pairs[member.quoted_name].stored = member.value;
  for (const Member& member : listed) pairs[member.quoted_name].listed = member.value;
  return pairs;
}

void set_if_changed(Attributes& patch, const Attributes& notes, std::string_view name,
                    std::string_view value) {
  if (notes.find(name).value_or("null") != value) patch.set(name, value);
}

}  // namespace

network::Record new_record(const Listed& listed) {
  network::Record record = {listed.attributes, Attributes::from_text(fmt::format(
                                                   R"({{"imported":{}}})", note_with({}, listed.origin)))};
  if (!listed.unresolved.empty()) record.notes.set("unresolved", listed.unresolved.text());
  return record;
}

Merged merge_values(const network::Record& stored, const Listed& listed, bool overwrite) {
  Merged merged;
  set_if_changed(merged.patch.notes, stored.notes, "imported", note_with(stored, listed.origin));
  Attributes unresolved = formats::JsonView(stored.notes)["unresolved"].attributes();
  if (stored.attributes == listed.attributes && unresolved == listed.unresolved) return merged;

  const std::vector<Origin> origins = origins_of(stored);
  formats::ObjectBuilder patch;
  for (const auto& [quoted_name, values] : paired_values(stored.attributes, listed.attributes)) {
    const Member current = {quoted_name, values.stored};
    const std::string name = current.name();
    if (values.listed == "null") {
      const auto only_this_gave = [&](const Origin& origin) {
        return origin.gave(current) == (origin.source == listed.origin.source);
      };
      if (!any_gave(origins, current) || !std::ranges::all_of(origins, only_this_gave)) continue;
    } else if (values.stored != values.listed && !overwrite) {
      const auto named = [&](const Origin& origin) { return origin.named(current); };
      if (values.stored == "null" ? std::ranges::any_of(origins, named) : !any_gave(origins, current)) {
        merged.kept.push_back(name);
        continue;
      }
    }
    if (values.stored != values.listed) patch.set(name, values.listed);
    if (const auto reason = listed.unresolved.find(name)) {
      unresolved.set(name, *reason);
    } else if (!unresolved.empty()) {
      unresolved.erase(name);
    }
  }
  merged.patch.attributes = patch.finish();
  set_if_changed(merged.patch.notes, stored.notes, "unresolved",
                 unresolved.empty() ? "null" : unresolved.text());
  return merged;
}

bool is_as_imported(const network::Record& stored) {
  const std::vector<Origin> origins = origins_of(stored);
  for (const Member& attribute : stored.attributes) {
    if (attribute.value != "null" && !any_gave(origins, attribute)) return false;
  }
  return !origins.empty();
}

}  // namespace interlock::importer
