#include "cli/inventory_commands.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/output_files.hpp"
#include "cli/task_text.hpp"
#include "formats/export.hpp"
#include "formats/files.hpp"

namespace interlock::cli {
namespace {

int list_devices(const DeviceChoice& choice, const Console& console) {
  std::string listing = fetch_listing(console, choice);
  print(console.json ? listing += '\n' : printable(describe_listing(listing)));
  return kDone;
}

std::string describe_history(const Json& answer) {
  std::string text;
  for (const Json& entry : answer["history"]) {
    text += fmt::format("Task {} ({}) by {}, {}\n{}", plain(entry["task"]), plain(entry["name"]),
                        plain(entry["user"]), plain(entry["state"]),
                        indented(describe_steps(entry["steps"]), "  "));
  }
  return text;
}

int show_history(const std::string& device, const Console& console) {
  print_answer(console, connect(console).get_text("/devices/" + http::escaped(device) + "/history"),
               describe_history);
  return kDone;
}

struct ExportOptions {
  DeviceChoice devices;
  std::string format;
  std::string output = "-";
  bool links = false;
};

std::string export_format(const ExportOptions& options) {
  if (!options.format.empty()) return options.format;
  const std::string extension = formats::extension_of(options.output);
  if (extension == ".yml" || extension == ".yaml")
    reject("YAML could be for either tool; give --format ansible or nornir");
  return extension == ".csv" || options.links ? "csv" : "json";
}

// Each file's content by its name within the output folder, or under the empty name if there is just one.
std::map<std::string, std::string> exported_files(const ExportOptions& options, const Console& console) {
  const std::string format = export_format(options);
  if (options.links && format != "csv") reject("--links goes with --format csv");
  const std::string listing = fetch_listing(console, options.devices);
  if (format == "nornir") return formats::nornir_inventory(listing);
  if (format == "json") return {{"", listing + "\n"}};
  if (format == "csv")
    return {{"", options.links ? formats::links_csv(listing) : formats::devices_csv(listing)}};
  std::vector<formats::Notice> warnings;
  std::string text = formats::ansible_inventory(listing, warnings);
  if (!warnings.empty()) say(describe_notices("Warnings", warnings));
  return {{"", std::move(text)}};
}

int export_devices(const ExportOptions& options, const Console& console) {
  const std::string format = export_format(options);
  const bool is_printed = options.output == "-";
  if (format == "nornir" && is_printed) reject("a Nornir inventory is three files; name a folder with -o");
  const std::map<std::string, std::string> files = exported_files(options, console);
  if (is_printed) {
    const std::string& text = files.at("");
    print(console.json && format != "json" ? to_text({{"format", format}, {"content", text}}) + "\n" : text);
    return kDone;
  }
  std::vector<std::string> written;
  if (format == "nornir") {
    for (const auto& [name, content] : files) written.push_back(write_into(options.output, name, content));
  } else {
    write_file(written.emplace_back(options.output), files.at(""));
  }
  console.result({{"format", format}, {"files", written}},
                 [&] { return fmt::format("Wrote {}.\n", fmt::join(written, ", ")); });
  return kDone;
}

void add_choice_options(Command& command, DeviceChoice& choice) {
  command.option("PATTERN", &choice.pattern, "A regular expression for the whole name (default: all)");
  choice.add_filter_options(command);
}

}  // namespace

std::string fetch_listing(const Console& console, const DeviceChoice& choice) {
  std::vector<std::string> query;
  if (choice.pattern != DeviceChoice().pattern) query.push_back("pattern=" + http::escaped(choice.pattern));
  for (const std::string& condition : choice.where) query.push_back("where=" + http::escaped(condition));
  for (const std::string& group : choice.groups) query.push_back("group=" + http::escaped(group));
  return connect(console).get_text(
      fmt::format("/inventory{}{}", query.empty() ? "" : "?", fmt::join(query, "&")));
}

void add_inventory_commands(Command& root) {
  Command inventory = root.subcommand("inventory", "Import, list and export devices and links");
  add_import_command(inventory);

  const auto choice = std::make_shared<DeviceChoice>();
  Command list = inventory.subcommand("list", "Show devices and the links between them, as last committed");
  add_choice_options(list, *choice);
  list.example("interlock inventory list 'dc1\\.pod3\\..*'")
      .example("interlock inventory list --group spines --where firmware=9.1")
      .action(choice, list_devices);

  const auto device = std::make_shared<std::string>();
  inventory.subcommand("history", "Show what each task did to a device")
      .required("DEVICE", device.get(), "Its name")
      .example("interlock inventory history spine1")
      .action(device, show_history);

  const auto options = std::make_shared<ExportOptions>();
  Command command = inventory.subcommand("export", "Write devices in another tool's format");
  add_choice_options(command, options->devices);
  command
      .choice("--format", &options->format, {"ansible", "csv", "json", "nornir"},
              "By default, csv for a .csv file and else json")
      .option("-o,--output PATH", &options->output,
              "The file, or for Nornir the folder (default: standard output)")
      .option("--links", &options->links, "With csv: write the links, not the devices")
      .example("interlock inventory export --format ansible -o inventory.yml")
      .example("interlock inventory export --where site=ams1 -o ams1.csv")
      .action(options, export_devices);
}

}  // namespace interlock::cli
