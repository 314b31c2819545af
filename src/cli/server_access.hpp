#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "client/client.hpp"

// What the commands that use a workspace's server share.

namespace interlock::cli {

client::Address address_of(const Console& console);

// Starts the server if need be.
client::Client connect(const Console& console);

// Prints an answer that is JSON text already: as it is under --json, else as `text` puts it.
void print_answer(const Console& console, const std::string& answer, std::string (*text)(const Json&));

// The exit status that an ended task's report amounts to. report_task() also prints it.
int status_of_task(const Json& task);
int report_task(const Console& console, const Json& task);

// The options --where and --group, beside a pattern.
struct DeviceChoice {
  std::string pattern = ".*";
  std::vector<std::string> where;
  std::vector<std::string> groups;

  void add_filter_options(Command& command);

  // As a region in a request's body.
  Json selector() const;
};

// NAME=VALUE words as a JSON object of strings.
Json read_assignments(const std::vector<std::string>& words);

}  // namespace interlock::cli
