#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"

namespace interlock::cli {
namespace {

struct SimOptions {
  std::string device;
  std::string function;
  std::int64_t times = 1;
  bool unreachable = false;
  std::optional<double> delay;
  std::vector<std::string> assignments;

  std::string path(std::string_view rest) const {
    return fmt::format("/sim/{}{}", http::escaped(device), rest);
  }
};

std::string describe_simulated(const Json& device) { return device.dump(2) + "\n"; }

int show_simulated(const SimOptions& options, const Console& console) {
  print_answer(console, connect(console).get_text(options.path("")), describe_simulated);
  return kDone;
}

int edit_simulated(const SimOptions& options, const Console& console) {
  const Json fields = {{"attributes", read_assignments(options.assignments)}};
  print_answer(console, connect(console).post_text(options.path("/edit"), to_text(fields)),
               describe_simulated);
  return kDone;
}

int plant_fault(const SimOptions& options, const Console& console) {
  Json fields = {
      {"function", options.function}, {"times", options.times}, {"unreachable", options.unreachable}};
  if (options.delay) fields["delay"] = *options.delay;
  const Json answer = connect(console).post(options.path("/faults"), fields);
  console.result(answer, [&] {
    if (options.times == 0)
      return fmt::format("{} on {} works again.\n", plain(answer["function"]), options.device);
    return fmt::format("The next {} of {} on {} will {}.\n",
                       options.times == 1 ? "call" : count_of(options.times, "call"),
                       plain(answer["function"]), options.device,
                       options.delay ? fmt::format("take {} s", *options.delay) : "fail");
  });
  return kDone;
}

}  // namespace

void add_sim_commands(Command& root) {
  const auto options = std::make_shared<SimOptions>();
  Command sim = root.subcommand("sim", "Look at simulated devices, and make them fail or dawdle");
  const auto on_device = [&](const std::string& name, const std::string& summary) {
    return sim.subcommand(name, summary).required("DEVICE", &options->device, "The device's name");
  };
  const auto on_function = [&](const std::string& name, const std::string& summary) {
    return on_device(name, summary)
        .required("FUNCTION", &options->function, "A device function")
        .option("--times", &options->times, "How many calls (default: 1; 0 takes the fault away)");
  };
  on_device("show", "Show a device's own state and the calls that it has had")
      .example("interlock sim show spine1")
      .action(options, show_simulated);
  on_function("fail", "Make a function take effect and then report failure")
      .option("--unreachable", &options->unreachable, "Instead fail before anything happens")
      .example("interlock sim fail spine1 optic_test")
      .action(options, plant_fault);
  on_function("delay", "Make a function slow; past its timeout, its outcome is unknown")
      .required("SECONDS", &options->delay, "How long it takes")
      .example("interlock sim delay spine1 push 30")
      .action(options, plant_fault);
  on_device("edit", "Change a device by hand, behind Interlock's back")
      .required("CHANGE", &options->assignments, "NAME=VALUE")
      .example("interlock sim edit spine1 firmware=8.0")
      .action(options, edit_simulated);
}

}  // namespace interlock::cli
