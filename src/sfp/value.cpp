#include "sfp/value.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/plain_text.hpp"
#include "network/attributes.hpp"

namespace interlock::sfp {

Relation opposite_of(Relation relation) {
  using enum Relation;
  constexpr std::array kOpposites = {unequal, equal, at_least, greater, at_most, less};
  return kOpposites.at(static_cast<std::size_t>(relation));
}

Values::Values() {
  for (const char* json : {"undefined", "null", "false", "true"}) add(json);
  for (const Value flag : {Value::no, Value::yes}) {
    const Value spelt = add(quote(json(flag)));
    Entry& plain = entries_[static_cast<std::size_t>(flag)];
    plain.kind = Kind::boolean;
    plain.twin = spelt;
    entries_.back().twin = flag;
  }
}

Value Values::add(std::string_view json) {
  const Value value{static_cast<std::uint32_t>(entries_.size())};
  Entry& added = entries_.emplace_back(Entry{std::string(json), std::string(json)});
  added.twin = value;
  if (json[0] == '"') {
    added.kind = Kind::text;
    added.text = unquote(json);
  } else if (json[0] == '-' || std::isdigit(json[0]) != 0) {
    added.kind = Kind::number;
    added.number = std::strtod(added.json.c_str(), nullptr);
  }
  by_json_.emplace(added.json, value);
  return value;
}

Value Values::from_json(std::string_view canonical) {
  if (const auto found = by_json_.find(canonical); found != by_json_.end()) return found->second;
  const Value value = add(canonical);
  Entry& added = entries_.back();
  const bool number = added.kind == Kind::number;
  if (number || (added.kind == Kind::text && is_exact_number(added.text))) {
    added.twin = add(number ? quote(added.text) : added.text);
    entries_.back().twin = value;
  }
  return value;
}

Value Values::from_text(std::string_view text) { return from_json(quote(text)); }

Value Values::member(Value mapping, std::string_view name) {
  if (is_object(mapping) || json(mapping)[0] != '{') return Value::undefined;
  return from_json(network::Attributes::from_text(json(mapping)).find(name).value_or("null"));
}

Value Values::as_number(Value value) {
  if (kind(value) != Kind::text) return value;
  const std::string& spelling = text(value);
  const char* const end = spelling.data() + spelling.size();
  double spelt = 0;
  const auto [stop, error] = std::from_chars(spelling.data(), end, spelt, std::chars_format::fixed);
  return error == std::errc() && stop == end && std::isfinite(spelt) ? from_json(to_text(spelt)) : value;
}

bool Values::contains(Value list, Value item) const {
  if (json(list)[0] != '[') return false;
  for (std::string_view rest = std::string_view(json(list)).substr(1); rest.size() > 1;) {
    const std::string_view next = rest.substr(0, value_length(rest));
    if (next == json(item) || next == json(twin(item))) return true;
    rest.remove_prefix(next.size() + 1);
  }
  return false;
}

bool Values::related(Value a, Relation relation, Value b) const {
  if (a == Value::undefined || b == Value::undefined) return false;
  if (relation == Relation::equal || relation == Relation::unequal) {
    return (a == b || twin(a) == b) == (relation == Relation::equal);
  }
  if (is_object(a) || is_object(b)) return false;
  if (relation == Relation::has) return contains(a, b);

  const auto ordered = [&](Value value) { return kind(value) == Kind::number || kind(value) == Kind::text; };
  if (!ordered(a) || !ordered(b)) return false;
  const Value x = kind(a) == Kind::number ? a : twin(a);
  const Value y = kind(b) == Kind::number ? b : twin(b);
  // Text is a version even where it could be read as a number, except that no version is negative.
  const bool numeric = kind(x) == Kind::number && kind(y) == Kind::number &&
                       ((x == a && y == b) || number(x) < 0 || number(y) < 0);
  const double order = numeric ? number(x) - number(y) : strverscmp(text(a).c_str(), text(b).c_str());
  if (order == 0) return relation == Relation::at_most || relation == Relation::at_least;
  return (order < 0) == (relation == Relation::less || relation == Relation::at_most);
}

}  // namespace interlock::sfp
