#pragma once

#include <string>
#include <vector>

#include "importer/provenance.hpp"

namespace interlock::importer {

// What a source now says of one device or link.
struct Listed {
  Origin origin;
  const Attributes& attributes;
  const Attributes& unresolved;
};

network::Record new_record(const Listed& listed);

struct Merged {
  network::Record patch;  // Empty if the record is up to date.
  // The attributes where a task's value, or its unsetting, won over the source's.
  std::vector<std::string> kept;
};

// A value that some source gave follows this source, and goes when the only source that gave it drops it.
// A value that a task set or unset stays, unless `overwrite`.
Merged merge_values(const network::Record& stored, const Listed& listed, bool overwrite);

// Whether tasks have set none of its attributes.
bool is_as_imported(const network::Record& stored);

}  // namespace interlock::importer
