#include <fcntl.h>
#include <sys/file.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"
#include "server/server.hpp"

namespace interlock::cli {
namespace {

using workspace::Workspace;

struct WorkspaceOptions {
  std::string folder;
  bool simulated = false;
  bool on_demand = false;
};

int init_workspace(const WorkspaceOptions& options, const Console& console) {
  const Path root = Workspace::create(Path(console.folder) / options.folder, options.simulated).root();
  console.result({{"workspace", root.string()}, {"simulated", options.simulated}}, [&] {
    return fmt::format("Made the workspace {}{}.\n", root.string(),
                       options.simulated ? ", where every device is simulated" : "");
  });
  return kDone;
}

int show_status(const Console& console) {
  client::Client client = connect(console);
  Json status = client.get("/status");
  status.update(client.get("/tasks?open"));
  console.result(status, [&] {
    return fmt::format(
        "{} has {} and {}, and is served by process {}.\n{}", plain(status["workspace"]),
        count_of(status["devices"], "device"), count_of(status["links"], "link"), plain(status["pid"]),
        status["tasks"].empty() ? "No task is waiting, running or held.\n" : describe_tasks(status));
  });
  return kDone;
}

int stop_server(const Console& console) {
  const Workspace workspace = Workspace::find(console.folder);
  Json status = {{"pid", nullptr}};
  if (auto client = client::Client::connect_if_running(workspace)) {
    status = client->post("/stop", Json::object());
    // The server holds this lock until it has gone, unless another has taken its place by then.
    const Descriptor lock(::open((workspace.state_folder() / "server.lock").c_str(), O_RDONLY | O_CLOEXEC));
    while (::flock(lock.get(), LOCK_SH | LOCK_NB) != 0 && !client::Client::connect_if_running(workspace))
      ::usleep(2000);
  }
  console.result(status, [&] {
    return status["pid"].is_null() ? "No server was running.\n"
                                   : fmt::format("Stopped process {}.\n", plain(status["pid"]));
  });
  return kDone;
}

int serve_workspace(const WorkspaceOptions& options, const Console& console) {
  server::serve(Workspace::find(console.folder),
                options.on_demand ? server::Lifetime::on_demand : server::Lifetime::foreground);
  return kDone;
}

}  // namespace

void add_workspace_commands(Command& root) {
  const auto options = std::make_shared<WorkspaceOptions>();
  root.subcommand("init", "Make a workspace")
      .required("DIR", &options->folder, "Its folder, which need not exist")
      .option("--sim", &options->simulated, "Simulate every device, whatever its attributes say")
      .example("interlock init network --sim")
      .action(options, init_workspace);
  root.subcommand("status", "Show the server, starting it if need be, and the open tasks")
      .action(show_status);
  root.subcommand("stop", "Stop the server; tasks that are running end aborted or held").action(stop_server);
  root.subcommand("serve", "Run the server in the foreground; other commands start one by themselves")
      .option("--on-demand", &options->on_demand, "Instead run in the background, and leave when idle")
      .action(options, serve_workspace);
}

}  // namespace interlock::cli
