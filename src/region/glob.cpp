// Catches patterns that were typed as shell globs.

#include <algorithm>

#include "base/error.hpp"
#include "region/name_index.hpp"
#include "region/syntax.hpp"

namespace interlock::region {
namespace {

std::string spell_glob(std::string_view glob) {
  std::string pattern;
  for (const char c : glob) {
    if (c != '*') {
      pattern += c == '?' ? "." : escape({&c, 1});
    } else if (!pattern.ends_with('*')) {
      pattern += ".*";
    }
  }
  return pattern;
}

Region compile_or_hint(std::string_view pattern) {
  try {
    return Region::from_pattern(pattern);
  } catch (const Error& error) {
    if (pattern.size() > 200 || pattern.find_first_of(R"(\^$+{}[]()|)") != std::string_view::npos) throw;
    reject("{}\nPatterns are regular expressions. For this shell glob, write {}", error.what(),
           spell_glob(pattern));
  }
}

}  // namespace

Region read_pattern(std::string_view pattern, const NameIndex& devices) {
  Region region = compile_or_hint(pattern);
  if (region.spelt_names() != nullptr || pattern.find_first_of(R"(\^$+?{}[]()|)") != std::string_view::npos) {
    return region;
  }
  const Region glob = Region::from_pattern(spell_glob(pattern));
  const std::vector<NameId> as_glob = devices.match(glob);
  if (as_glob.empty()) return region;
  const std::vector<NameId> as_regex = devices.match(region);
  if (as_glob == as_regex) return region;
  const auto outside = [&](const std::vector<NameId>& ids, const Region& other) {
    const auto odd = std::ranges::find_if(ids, [&](NameId id) { return !other.contains(devices.name(id)); });
    return odd == ids.end() ? "" : ", including " + devices.name(*odd);
  };
  reject(
      "the pattern {0} is ambiguous: it selects other devices as a shell glob than as a regular expression\n"
      "  for the glob ({1} selected{2}), write {3}\n"
      "  for the regular expression ({4} selected{5}), write (?:{0})",
      pattern, as_glob.size(), outside(as_glob, region), glob.pattern(), as_regex.size(),
      outside(as_regex, glob));
}

}  // namespace interlock::region
