#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"

namespace interlock::server {

// Refuses an object with any other field: a misspelt `dry_run` or `where` must not pass for none.
inline void only_fields(const Json& fields, std::initializer_list<std::string_view> known) {
  for (const auto& field : fields.get_ref<const Json::object_t&>()) {
    if (std::ranges::count(known, field.first) == 0)
      reject("there is no field {}; there are {}", quote(field.first.substr(0, 100)), fmt::join(known, ", "));
  }
}

}  // namespace interlock::server
