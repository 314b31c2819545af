#pragma once

#include <stdexcept>
#include <string>

namespace interlock {

// The one exception type. Its message names the cause and is fit to show to a user.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    failed,       // The work was tried and the answer is no.
    input,        // Bad usage or input; nothing changed.
    not_found,    // Input that names something that does not exist.
    refused,      // A rule, a conflict or a lock wait that timed out; nothing changed.
    retry,        // The task was aborted before it touched a device, and may simply be run again.
    held,         // The task is held, and needs a person.
    unavailable,  // The server, the store or the system could not do its part.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace interlock
