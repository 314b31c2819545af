// Regions' patterns. The input is two of them, on a line each, and what is said of the pair must agree.
#include <cassert>

#include "base/plain_text.hpp"
#include "interlock/error.hpp"
#include "region/region.hpp"
#include "region/resource.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace interlock::region;
  const std::string_view text(data, size);
  try {
    const Region a = Region::from_pattern(text.substr(0, text.find('\n')));
    const Region b = Region::from_pattern(text.substr(text.find('\n') + 1));
    const auto name = common_name(a, b);
    a.automaton(Direction::backward);
    interlock::utf8_text(text, "fuzz");  // Two stray bytes can meet in a name, and make a character.
    // Automata know nothing of resources, which no pattern contains.
    assert(!name || is_resource(*name) || (a.contains(*name) && b.contains(*name)));
    assert(!name || relate(a, b) != Relation::disjoint);
    if (const auto* names = a.spelt_names()) {
      for (const std::string& spelt : *names) assert(is_resource(spelt) || a.contains(spelt));
    }
  } catch (const interlock::Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
