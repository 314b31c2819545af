#include "service/pools.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace interlock::service {
namespace {

using Number = Spans::Number;
using Span = Spans::Span;
using tree::Cursor;
using tree::Node;

Number low_bits(int count) { return count >= 128 ? ~Number{0} : (Number{1} << count) - 1; }

bool is_six(const std::string& value) { return value.find(':') != std::string::npos; }

// Of a number or a prefix that fits its type.
Span span_of(const std::string& value) {
  const std::size_t slash = value.find('/');
  if (slash == std::string::npos) return {std::stoull(value), std::stoull(value)};
  std::array<unsigned char, 16> bytes{};
  inet_pton(is_six(value) ? AF_INET6 : AF_INET, value.substr(0, slash).c_str(), bytes.data());
  const int width = is_six(value) ? 128 : 32;
  Number first = 0;
  for (int i = 0; i < width / 8; ++i) first = first << 8 | bytes[i];
  return {first, first | low_bits(width - std::stoi(value.substr(slash + 1)))};
}

std::string prefix_text(Number first, bool six, int length) {
  std::array<unsigned char, 16> bytes{};
  for (int i = six ? 15 : 3; i >= 0; --i, first >>= 8) bytes[i] = static_cast<unsigned char>(first);
  std::array<char, INET6_ADDRSTRLEN> text{};
  return fmt::format("{}/{}", inet_ntop(six ? AF_INET6 : AF_INET, bytes.data(), text.data(), text.size()),
                     length);
}

void bring_up_to_date(Allocated& allocated, const tree::Turnover& turnover, const Node& pool) {
  const bool anew = allocated.overlapping && !turnover.gone.empty();
  if (anew) allocated = {};
  for (const Node* entry : std::span(turnover.gone).first(anew ? 0 : turnover.gone.size()))
    allocated.families.at(is_six(entry->value) ? 1 : 0).remove(span_of(entry->value));
  for (const Node* entry : anew ? pool.entries((*pool.shape)["allocation"]) : turnover.come) {
    Spans& spans = allocated.families.at(is_six(entry->value) ? 1 : 0);
    const Span span = span_of(entry->value);
    allocated.overlapping |= spans.overlap(span).has_value();
    spans.add(span);
  }
}

tree::Nodes entries_of(const Cursor& pool, std::string_view name) {
  tree::Nodes found;
  pool.children(pool.shape()[name], found);
  return found;
}

// One part of a pool, and how values are cut from it.
struct Source {
  Span span;
  bool six = false;
  int length = -1;  // Of a prefix.

  Number mask() const { return length < 0 ? 0 : low_bits((six ? 128 : 32) - length); }
  std::string text(Number first) const {
    return length < 0 ? std::to_string(static_cast<std::uint64_t>(first)) : prefix_text(first, six, length);
  }
};

std::vector<Source> sources_of(const Cursor& pool, bool numbers, const std::string& wish) {
  std::vector<Source> sources;
  if (!wish.empty() && (wish.size() > 10 || wish.find_first_not_of("0123456789") != std::string::npos))
    reject("\"{}\" is not a whole number", wish);
  if (numbers) {
    const Cursor range = entries_of(pool, "range").at(0);
    Span span = {span_of(entries_of(range, "start").at(0).text()).first,
                 span_of(entries_of(range, "end").at(0).text()).first};
    if (!wish.empty())
      span = {std::max(span.first, span_of(wish).first), std::min(span.second, span_of(wish).first)};
    return {{span}};
  }
  if (wish.empty() || wish.size() > 3) reject("a prefix needs a length");
  for (const Cursor& prefix : entries_of(pool, "prefix")) {
    const Source source = {span_of(prefix.text()), is_six(prefix.text()), std::stoi(wish)};
    if (source.length <= (source.six ? 128 : 32)) sources.push_back(source);
  }
  return sources;
}

std::string holding_name(const Node& pool, const std::string& name) {
  return fmt::format("{}\n{}\n{}", pool.shape->name, pool.value, name);
}

}  // namespace

Texts Pools::held_in(const Edit& output) {
  Texts held;
  const Node* pools = output.writes.child("interlock-pools:resource-pools");
  if (pools == nullptr) return held;
  pools->children.each([&](const Node& pool) {
    for (const Node* entry : pool.entries((*pool.shape)["allocation"]))
      held[holding_name(pool, entry->text("name"))] = entry->value;
  });
  return held;
}

std::optional<Number> Pools::take_first(const Cursor& pool, bool six, Span within, Number mask) {
  const auto [place, fresh] = taken_.try_emplace({pool.mark(), six});
  Spans& taken = place->second;
  for (const Cursor& entry : fresh ? entries_of(pool, "exclude") : tree::Nodes()) {
    const std::string first(entry.node().key_value(0));
    const std::string last(entry.node().key_value(entry.shape().keys == 2 ? 1 : 0));
    if (is_six(first) == six)
      taken.add(std::minmax(Number{span_of(first).first}, Number{span_of(last).second}));
  }
  const auto search = [&](Allocated& allocated, const tree::Turnover& turnover) -> std::optional<Number> {
    bring_up_to_date(allocated, turnover, pool.node());
    for (Number first = within.first; (first & mask) == 0 && (first | mask) <= within.second;) {
      const Span block = {first, first | mask};
      auto obstacle = taken.overlap(block);
      if (!obstacle) obstacle = allocated.families.at(six ? 1 : 0).overlap(block);
      taken.add(obstacle.value_or(block));
      if (!obstacle) return first;
      if ((obstacle->second | mask) >= within.second) break;
      first = (obstacle->second | mask) + 1;
    }
    return std::nullopt;
  };
  return allocations_.with(pool, pool.shape()["allocation"], search);
}

std::string Pools::allocate(xpath::Function function, const std::vector<std::string>& arguments,
                            const Cursor& data, const std::string& service, Texts& held, Edit& output) {
  const bool numbers = function == xpath::Function::allocate_id;
  const tree::Shape& pools = data.shape()["interlock-pools:resource-pools"];
  const tree::Route route = {{.shape = &pools},
                             make_entry(pools[numbers ? "id-pool" : "prefix-pool"], arguments[0])};
  const Cursor pool = data.at(route);
  if (!pool) reject("there is no {} named {}", route[1].shape->name, arguments[0]);
  const std::string wish = arguments.size() > 2 ? arguments[2] : "";
  const std::vector<Source> sources = sources_of(pool, numbers, wish);
  std::string& value = held[holding_name(route[1], arguments[1])];
  // A value stays with its holder even if the pool has shrunk, unless another is asked for.
  if (!value.empty() && !wish.empty() && std::stoull(value.substr(value.find('/') + 1)) != std::stoull(wish))
    value.clear();
  for (auto source = sources.begin(); value.empty() && source != sources.end(); ++source) {
    if (const auto first = take_first(pool, source->six, source->span, source->mask()))
      value = source->text(*first);
  }
  if (value.empty()) {
    fail(Error::Kind::refused, "the pool {} has no free {}", arguments[0],
         wish.empty() ? "number" : (numbers ? "number " : "/") + wish);
  }
  const tree::Shape& allocation = pool.shape()["allocation"];
  Node& entry = open(output.writes, route).open(make_entry(allocation, value));
  entry.put({.shape = &allocation["service"], .value = service});
  entry.put({.shape = &allocation["name"], .value = arguments[1]});
  return value = entry.value;
}

}  // namespace interlock::service
