#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "yang/path.hpp"
#include "yang/vault.hpp"

// What users do with a tree that the store holds as RFC 7951 text. Errors are of kind `input`.

namespace interlock::yang {

// The value at `location`, as RFC 7951 or else as a string of XML that starts from the top. Null if absent.
Json read_stored(std::string_view stored, const Location& location, bool as_xml);

// One change, checked once and then made to any number of trees.
class StoredEdit {
 public:
  enum class Operation { merge, replace, remove };

  // `data` is the RFC 7951 value for `location`. Unless that is a leaf, a string is a document named
  // `source`: the text of such a value, or XML that starts from the top. Its secrets go to the vault.
  // Replacing at "/" replaces the top-level nodes that `data` has, and leaves the others.
  StoredEdit(Operation operation, Location location, const Json& data, std::string_view source, Vault& vault);

  std::string applied_to(std::string_view stored) const;

 private:
  Operation operation_;
  Location location_;
  Node edit_;
};

}  // namespace interlock::yang
