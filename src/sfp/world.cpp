#include "sfp/world.hpp"

#include <cmath>
#include <cstdlib>

namespace interlock::sfp {

double link_capacity(Program& program, World& world, Object link) {
  for (const std::string_view attribute : kCapacityAttributes) {
    const Reading reading = world.read(link, program.name(attribute));
    const Value value = reading.variable == kFixed ? reading.value : reading.values[0];
    if (value <= Value::null || is_object(value)) continue;
    const char* text = program.values.text(value).c_str();
    char* unit = nullptr;
    const double number = std::strtod(text, &unit);
    if (unit == text || number < 0 || !(number < 1e100)) continue;
    while (*unit == ' ') ++unit;
    const std::size_t prefix = std::string_view("KMGT").find(static_cast<char>(std::toupper(*unit)));
    return prefix == std::string_view::npos ? number : number * std::pow(1000, prefix + 1);
  }
  return 1;
}

}  // namespace interlock::sfp
