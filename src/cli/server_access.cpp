#include "cli/server_access.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/task_text.hpp"
#include "cli/token_file.hpp"

namespace interlock::cli {

client::Address address_of(const Console& console) {
  const std::string token = console.token_file.empty() ? "" : read_token_file(console.token_file);
  return client::Address::find(console.folder, {console.server, token, console.ca});
}

client::Client connect(const Console& console) {
  return client::Client::connect(address_of(console), own_program());
}

void print_answer(const Console& console, const std::string& answer, std::string (*text)(const Json&)) {
  print(console.json ? answer : printable(text(Json::parse(answer))));
  if (console.json) print("\n");
}

int status_of_task(const Json& task) {
  const std::optional<Error> failure = client::failure_of(task);
  return failure ? exit_status(failure->kind()) : kDone;
}

int report_task(const Console& console, const Json& task) {
  const std::optional<Error> failure = client::failure_of(task);
  // Bad input is reported where every command reports it, and a failure is not lost in a stream of JSON.
  const bool as_message = failure && (console.json || task["state"] == "aborted");
  if (as_message) say(fmt::format("interlock: {}", failure->what()));
  console.result(task, [&] {
    return as_message && task["failures"].size() <= 1 ? std::string() : describe_result(task);
  });
  return status_of_task(task);
}

void DeviceChoice::add_filter_options(Command& command) {
  command.option("--where NAME=VALUE", &where, "Only devices with this attribute; may be repeated")
      .option("--group NAME", &groups, "Only devices in this group; may be repeated");
}

Json DeviceChoice::selector() const {
  return {{"pattern", pattern}, {"where", read_assignments(where)}, {"groups", groups}};
}

Json read_assignments(const std::vector<std::string>& words) {
  Json object = Json::object();
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) reject("expected NAME=VALUE, but {} has no =", word);
    object[word.substr(0, equals)] = word.substr(equals + 1);
  }
  return object;
}

}  // namespace interlock::cli
