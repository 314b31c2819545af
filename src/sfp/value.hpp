#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace interlock::sfp {

// An object, device or link, by its number in a World.
using Object = std::uint32_t;

// An object, or a JSON value by its number in Values.
enum class Value : std::uint32_t {
  undefined,  // Of a path that runs through null.
  null,
  no,
  yes,
};

inline constexpr std::uint32_t kObjectBit = 1U << 31;

inline Value value_of(Object object) { return Value{object | kObjectBit}; }
inline bool is_object(Value value) { return (static_cast<std::uint32_t>(value) & kObjectBit) != 0; }
inline Object object_of(Value value) { return static_cast<std::uint32_t>(value) & ~kObjectBit; }

enum class Kind { unknown, boolean, number, text, object };

enum class Relation { equal, unequal, less, at_most, greater, at_least, has };

// Of one of the six comparisons.
Relation opposite_of(Relation relation);

// Numbers JSON values, so that they are cheap to hold and compare.
class Values {
 public:
  Values();

  Value from_json(std::string_view canonical);
  Value from_text(std::string_view text);

  // These three are not for objects. `text` is a string's own text, or any other value's JSON.
  const std::string& json(Value value) const { return entry(value).json; }
  const std::string& text(Value value) const { return entry(value).text; }
  double number(Value value) const { return entry(value).number; }

  Kind kind(Value value) const { return is_object(value) ? Kind::object : entry(value).kind; }

  // The string that spells a number or Boolean, and the reverse; otherwise the value itself. Inventories are
  // loose about 9.2 and "9.2", so a value equals its twin.
  Value twin(Value value) const { return is_object(value) ? value : entry(value).twin; }

  // A member of a mapping, which is null where it is unset. Undefined for anything but a mapping.
  Value member(Value mapping, std::string_view name);

  // The number that a text such as "0.50" spells. Otherwise the value itself.
  Value as_number(Value value);

  // False if either is undefined. Texts are ordered as versions are: "9.2" is less than "9.10".
  bool related(Value a, Relation relation, Value b) const;

 private:
  struct Entry {
    std::string json;
    std::string text;
    Kind kind = Kind::unknown;
    double number = 0;
    Value twin = Value::undefined;
  };

  const Entry& entry(Value value) const { return entries_[static_cast<std::size_t>(value)]; }
  Value add(std::string_view json);
  bool contains(Value list, Value item) const;

  std::deque<Entry> entries_;
  std::unordered_map<std::string_view, Value> by_json_;
};

}  // namespace interlock::sfp
