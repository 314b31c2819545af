#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json_text.hpp"
#include "network/record.hpp"

// The note `imported` maps each source that lists a device or link to [name, id, fingerprint], as of its last
// import. That tells a value that came from a source from one that a task set, without a second copy of it.
namespace interlock::importer {

using network::Attributes;

// A hash of each attribute's name and of its value, in order of hash. Nulls are left out.
std::string fingerprint_of(const Attributes& attributes);

// How many attributes a fingerprint has, and how many two have alike.
std::size_t values_in(std::string_view fingerprint);
std::size_t values_in_common(std::string_view a, std::string_view b);

// Six characters that depend on the whole of a fingerprint.
std::string digest_of(std::string_view fingerprint);

// What one source last said of a record. The fingerprint lies in the record.
struct Origin {
  std::string source;
  std::string name;
  std::string id;
  std::string_view fingerprint;

  bool gave(const Attributes::Member& attribute) const;
  bool named(const Attributes::Member& attribute) const;  // With any value.
};

std::vector<Origin> origins_of(const network::Record& record);

// The note that `record` has with `origin` put in, and with `source` taken out. Null if none is left.
std::string note_with(const network::Record& record, const Origin& origin);
std::string note_without(const network::Record& record, std::string_view source);

}  // namespace interlock::importer
