#include "region/region.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/error.hpp"
#include "region/compile.hpp"
#include "region/product.hpp"
#include "region/resource.hpp"
#include "region/syntax.hpp"

namespace interlock::region {
namespace {

std::vector<std::string> sorted_distinct(std::vector<std::string> names) {
  if (!std::ranges::is_sorted(names)) std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::string shortened(std::string_view text, std::size_t characters) {
  std::string_view rest = text;
  for (; characters > 0 && !rest.empty(); --characters) take_character(rest);
  return fmt::format("{}{}", text.substr(0, text.size() - rest.size()), rest.empty() ? "" : "...");
}

// Automata know nothing of resources, so a list leaves its own out when it meets a pattern.
std::optional<Region> as_seen_by(const Region& other, const Region& region) {
  if (other.is_list() || std::ranges::none_of(region.names(), is_resource)) return std::nullopt;
  std::vector<std::string> devices = region.names();
  std::erase_if(devices, is_resource);
  return Region::from_names(std::move(devices));
}

}  // namespace

struct Region::Body {
  struct Lazy {
    std::once_flag built;
    std::optional<Automaton> automaton;
  };

  bool is_list = false;
  std::string pattern;
  std::optional<std::vector<std::string>> spelt;
  mutable std::array<Lazy, 2> automata;  // By direction.
};

Region Region::from_pattern(std::string_view pattern) {
  auto body = std::make_shared<Body>();
  body->pattern = pattern;
  if (auto names = parse_literals(pattern)) {
    body->spelt = sorted_distinct(std::move(*names));
  } else if (auto automaton = compile(pattern)) {
    body->automata[0].automaton = std::move(automaton);
  } else {
    reject(
        "the pattern {} needs too large an automaton; use smaller counts, above all after .*, or list the "
        "names",
        shortened(pattern, 80));
  }
  Region region;
  region.body_ = std::move(body);
  return region;
}

Region Region::from_names(std::vector<std::string> names) {
  auto body = std::make_shared<Body>();
  body->is_list = true;
  body->spelt = sorted_distinct(std::move(names));
  Region region;
  region.body_ = std::move(body);
  return region;
}

bool Region::contains(std::string_view name) const {
  if (!is_list() && is_resource(name)) return false;
  if (!body_->spelt) return automaton()->accepts(name);
  return std::binary_search(body_->spelt->begin(), body_->spelt->end(), name);
}

bool Region::is_list() const { return body_->is_list; }

const std::string& Region::pattern() const { return body_->pattern; }

const std::vector<std::string>& Region::names() const {
  static const std::vector<std::string> none;
  return is_list() ? *body_->spelt : none;
}

std::string Region::label() const {
  constexpr std::size_t kShown = 3;
  if (!is_list()) return shortened(pattern(), 80);
  std::string label = "[";
  for (std::size_t i = 0; i < std::min(kShown, names().size()); ++i) {
    label += (i > 0 ? ", " : "") + shortened(shown_name(names()[i]), 60);
  }
  return label + (names().size() > kShown ? fmt::format(" and {} more]", names().size() - kShown) : "]");
}

const std::vector<std::string>* Region::spelt_names() const {
  return body_->spelt ? &*body_->spelt : nullptr;
}

const Automaton* Region::automaton(Direction direction) const {
  const bool forward = direction == Direction::forward;
  Body::Lazy& lazy = body_->automata[forward ? 0 : 1];
  if (forward && body_->spelt) {
    std::call_once(lazy.built, [&] { lazy.automaton = Automaton::of_names(*body_->spelt); });
  } else if (!forward && !body_->spelt) {
    std::call_once(lazy.built, [&] { lazy.automaton = reverse(*automaton()); });
  }
  return lazy.automaton ? &*lazy.automaton : nullptr;
}

bool Region::operator==(const Region& other) const {
  return body_ == other.body_ ||
         (is_list() == other.is_list() && pattern() == other.pattern() && names() == other.names());
}

std::size_t Region::hash() const {
  const std::hash<std::string> hash_of;
  std::size_t hash = hash_of(pattern());
  for (const std::string& name : names()) hash = hash * 31 + hash_of(name);
  return hash;
}

std::string_view name_of(Relation relation) {
  constexpr std::array<std::string_view, 5> kNames = {"disjoint", "equal", "inside", "contains", "overlaps"};
  return kNames.at(static_cast<std::size_t>(relation));
}

Relation relate(const Region& a, const Region& b) {
  const std::optional<Region> x = as_seen_by(b, a);
  const std::optional<Region> y = as_seen_by(a, b);
  Venn venn = compare(*(x ? *x : a).automaton(), *(y ? *y : b).automaton());
  venn.only_a |= x.has_value();
  venn.only_b |= y.has_value();
  if (!venn.only_a && !venn.only_b) return Relation::equal;
  if (!venn.both) return Relation::disjoint;
  if (venn.only_a && venn.only_b) return Relation::overlaps;
  return venn.only_a ? Relation::contains : Relation::inside;
}

bool includes(const Region& outer, const Region& inner) {
  if (const auto* names = inner.spelt_names()) {
    return std::ranges::all_of(*names, [&](const std::string& name) { return outer.contains(name); });
  }
  try {
    // One name nearly always settles it for a list, and spares building the list's automaton.
    if (outer.spelt_names() != nullptr && !outer.contains(*common_name(inner, inner))) return false;
    return !compare(*outer.automaton(), *inner.automaton()).only_b;
  } catch (const Error&) {
    return false;
  }
}

std::optional<std::string> common_name(const Region& a, const Region& b) {
  return shortest_common(*as_seen_by(b, a).value_or(a).automaton(),
                         *as_seen_by(a, b).value_or(b).automaton());
}

}  // namespace interlock::region
