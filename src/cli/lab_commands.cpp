#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/lab_traffic.hpp"
#include "cli/server_access.hpp"
#include "lab/enrolment.hpp"
#include "lab/entry.hpp"

namespace interlock::cli {
namespace {

struct LabUpOptions {
  std::string pattern = ".*";
  lab::Options lab;
  double timeout = 300;
};

int lab_up(const LabUpOptions& options, const Console& console) {
  client::Client client = connect(console);
  const lab::Plan plan =
      lab::bring_up(lab_of(console), client, options.pattern, options.lab, from_seconds(options.timeout));
  Json devices = Json::array();
  std::vector<std::vector<std::string>> rows = {{"DEVICE", "ROLE", "AS", "ADDRESS"}};
  for (const lab::Node& node : plan.nodes) {
    Json& facts = devices.emplace_back(lab::describe(node, options.lab));
    facts.update({{"name", node.device}, {"host", node.id}});
    rows.push_back({printable(node.device), facts["role"], options.lab.bare ? "-" : std::to_string(node.asn),
                    facts.value("address", "-")});
  }
  const Path ssh_configuration = client.workspace().root() / lab::kSshConfiguration;
  console.result({{"devices", devices}, {"ssh_config", ssh_configuration.string()}},
                 [&] { return format_table(rows); });
  return kDone;
}

int lab_down(const Console& console) {
  const bool stopped = lab_of(console).stop();
  std::size_t restored = 0;
  try {
    client::Client client = connect(console);
    restored = lab::withdraw(client);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::refused) throw;
    say(
        fmt::format("The inventory still points at the lab, since {}. Run `interlock lab down` again once "
                    "that task has ended.",
                    error.what()));
  }
  console.result({{"stopped", stopped}, {"restored", restored}},
                 [&] { return stopped ? "The lab is down.\n" : "The lab was not up.\n"; });
  return kDone;
}

struct LabExecOptions {
  std::string device;
  std::vector<std::string> command;
};

int lab_exec(const LabExecOptions& options, const Console& console) {
  constexpr Duration kUnlimited = std::chrono::years(1);
  const bool separated = options.command.front() == "--" && options.command.size() > 1;
  Launch launch = lab::launch_on(lab_of(console), options.device,
                                 {options.command.begin() + (separated ? 1 : 0), options.command.end()});
  launch.own_session = false;
  launch.input = Launch::Stream::inherit;
  if (!console.json) launch.output = launch.errors = Launch::Stream::inherit;
  const Finished finished = run_process(launch, "", kUnlimited);
  const int status = finished.status.value_or(kNo);
  console.result({{"status", status}, {"output", finished.output}, {"errors", finished.errors}},
                 [] { return ""; });
  return status;
}

struct LabConnectOptions {
  std::string host;
  std::int64_t port = 22;
};

int lab_connect(const LabConnectOptions& options, const Console& console) {
  lab::pass_connection(lab_of(console), options.host, static_cast<int>(options.port));
  return kDone;
}

}  // namespace

lab::Lab lab_of(const Console& console) {
  return lab::Lab(workspace::Workspace::find(console.folder).root());
}

void add_lab_commands(Command& root) {
  Command lab =
      root.subcommand("lab", "Run the inventory as FRR routers and hosts in network namespaces (needs root)");

  const auto up = std::make_shared<LabUpOptions>();
  lab.subcommand("up", "Start the lab, and point the inventory's devices at it")
      .option("PATTERN", &up->pattern, "The devices to start (default: all)")
      .option("--bare", &up->lab.bare, "Wire the devices, but configure no addresses and no BGP")
      .option("--daemon NAME", &up->lab.daemons,
              "Another FRR daemon for routers to run, such as isisd or bfdd")
      .option("--p4", &up->lab.p4, "Run each router's p4_program on a switch in line on its ports to hosts")
      .option("--timeout SECONDS", &up->timeout,
              "Seconds to wait for the devices and their routes (default: 300)")
      .example("interlock lab up 'router.*' --bare")
      .action(up, lab_up);

  lab.subcommand("down",
                 "End the lab, or what a crash left of it, and restore the devices' connection settings")
      .example("interlock lab down")
      .action(lab_down);

  const auto exec = std::make_shared<LabExecOptions>();
  lab.subcommand("exec",
                 "Run any command on a device of the lab, outside the engine; exits as the command does")
      .options_first()
      .required("DEVICE", &exec->device, "The device's name")
      .required("COMMAND", &exec->command, "The program and its arguments")
      .example("interlock lab exec leaf1 vtysh -c 'show bgp summary'")
      .action(exec, lab_exec);

  add_lab_traffic_command(lab);

  const auto tunnel = std::make_shared<LabConnectOptions>();
  lab.subcommand("connect", "Hand ssh a connection to a device; the lab's ssh_config uses this")
      .required("HOST", &tunnel->host, "The device's host name in the lab")
      .option("PORT", &tunnel->port, "The port on its loopback")
      .example("ssh -o ProxyUseFdpass=yes -o 'ProxyCommand=interlock lab connect %h %p' leaf1")
      .action(tunnel, lab_connect);
}

}  // namespace interlock::cli
