#include "atlas/grouping.hpp"

#include <algorithm>

#include "base/json.hpp"

namespace interlock::atlas {
namespace {

using Members = std::span<const Member>;
using Runs = std::vector<std::pair<std::string_view, Members>>;

constexpr std::string_view kSeams = ".-_/";
constexpr std::string_view kDigits = "0123456789";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::size_t shared_length(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

template <typename Key>
Runs runs_by(Members members, const Key& key_of) {
  Runs runs;
  while (!members.empty()) {
    const std::string_view key = key_of(members.front());
    const auto end = std::ranges::find_if(members, [&](const Member& other) { return key_of(other) != key; });
    runs.emplace_back(key, Members(members.begin(), end));
    members = {end, members.end()};
  }
  return runs;
}

// By the first part in which the names differ, such as dc1.pod3. If that gives too many, by the word before
// their first number that differs, such as leaf and spine.
Runs runs_by_name(Members members) {
  const std::string_view first = members.front().name;
  const std::string_view shared = first.substr(0, shared_length(first, members.back().name));
  const std::size_t part = shared.find_last_of(kSeams) + 1;
  Runs parts = runs_by(members, [&](const Member& member) {
    const std::size_t seam = member.name.find_first_of(kSeams, part);
    return member.name.substr(0, seam == std::string_view::npos ? seam : seam + 1);
  });
  if (parts.size() <= kMostGroups) return parts;
  const std::size_t word = shared.find_last_not_of(kDigits) + 1;
  Runs words = runs_by(members, [&](const Member& member) {
    return member.name.substr(0, member.name.find_first_of(kDigits, word));
  });
  return words.size() > 1 && words.size() <= kMostGroups ? words : parts;
}

std::string value_label(std::string_view json) {
  if (json.empty()) return "(unset)";
  return json.starts_with('"') ? unquote(json) : std::string(json);
}

std::string name_label(std::string_view key) {
  return std::string(key.size() > 1 && kSeams.find(key.back()) != std::string_view::npos
                         ? key.substr(0, key.size() - 1)
                         : key);
}

}  // namespace

bool counts_before(std::string_view a, std::string_view b) {
  const std::size_t shared = shared_length(a, b);
  const auto digits_left = [&](std::string_view text) {
    return std::find_if_not(text.begin() + shared, text.end(), is_digit) - text.begin() - shared;
  };
  const std::size_t in_a = digits_left(a);
  const std::size_t in_b = digits_left(b);
  const bool within_numbers = (shared > 0 && is_digit(a[shared - 1])) || (in_a > 0 && in_b > 0);
  return within_numbers && in_a != in_b ? in_a < in_b : a.substr(shared) < b.substr(shared);
}

std::vector<Group> split(Members members) {
  if (members.empty()) return {};
  const bool by_value = members.front().value != members.back().value;
  const Runs runs = by_value                        ? runs_by(members, std::mem_fn(&Member::value))
                    : members.size() <= kMostGroups ? runs_by(members, std::mem_fn(&Member::name))
                                                    : runs_by_name(members);
  const auto label_of = [&](const Runs::value_type& run) {
    if (by_value) return value_label(run.first);
    return run.second.size() == 1 ? std::string(run.second[0].name) : name_label(run.first);
  };

  std::size_t together = 1;
  while (runs.size() > together * kMostGroups) together *= together == 1 ? 100 : 10;
  std::vector<Group> groups;
  for (std::size_t from = 0; from < runs.size(); from += together) {
    const auto& first = runs[from];
    const auto& last = runs[std::min(from + together, runs.size()) - 1];
    const Members all(first.second.begin(), last.second.end());
    groups.push_back({all.size() == 1   ? std::string(all[0].name)
                      : &first == &last ? label_of(first)
                                        : label_of(first) + " … " + label_of(last),
                      all});
  }
  return groups;
}

}  // namespace interlock::atlas
