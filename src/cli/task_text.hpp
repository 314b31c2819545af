#pragma once

#include <string>

#include "base/json.hpp"

// Tasks, as the API reports them, put into words.

namespace interlock::cli {

// "waits for task 3 (upgrade.py, root, held)", "push: 110 of 500 devices", or nothing.
std::string describe_activity(const Json& task);

// How the task ended, each outcome, a dry run's effects, and the way back if it is held.
std::string describe_result(const Json& task);

// Who, when, each step with its devices and changes, and the result.
std::string describe_trail(const Json& task);

// The `steps` of an audit trail or of a device's history.
std::string describe_steps(const Json& steps);

// A row for each of `tasks`.
std::string describe_tasks(const Json& listing);

// Each line of `text` after `margin`.
std::string indented(std::string_view text, std::string_view margin);

// A JSON string's own text, or any other value as JSON.
std::string plain(const Json& value);

}  // namespace interlock::cli
