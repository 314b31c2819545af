#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/local_server.hpp"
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
  std::optional<std::string> listen;
  std::optional<std::string> store;
  std::string certificate;
  std::string key;
  double rate_limit = server::Options().rate_limit;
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
  if (const client::Address& address = client.address(); address.is_remote()) {
    status.update({{"server", client.url()}, {"ca", address.authority.string()}});
    for (const http::Origin& server : address.servers) status["servers"].push_back(server.url());
  }
  console.result(status, [&] {
    return fmt::format(
        "{} has {} and {}, and is served by process {}.\n{}",
        plain(status.value("server", status["workspace"])), count_of(status["devices"], "device"),
        count_of(status["links"], "link"), plain(status["pid"]),
        status["tasks"].empty() ? "No task is waiting, running or held.\n" : describe_tasks(status));
  });
  return kDone;
}

// Always the workspace's own server, so that nobody stops the team's by habit.
int stop_server(const Console& console) {
  auto client = client::Client::connect_if_running({local_workspace(console, "stop")});
  const Json status = client ? stop_and_wait(*client) : Json({{"pid", nullptr}});
  console.result(status, [&] {
    return status["pid"].is_null() ? "No server was running.\n"
                                   : fmt::format("Stopped process {}.\n", plain(status["pid"]));
  });
  return kDone;
}

int serve_workspace(const WorkspaceOptions& options, const Console& console) {
  if (options.certificate.empty() != options.key.empty()) reject("--tls-cert and --tls-key go together");
  if (!options.key.empty() && !options.listen) reject("--tls-cert and --tls-key go with --listen");
  if (!(options.rate_limit > 0)) reject("--rate-limit must be above zero");
  server::Options serving = {.rate_limit = options.rate_limit};
  if (options.on_demand) serving.lifetime = server::Lifetime::on_demand;
  if (options.listen) serving.listen = http::read_host_port(*options.listen);
  if (options.store) serving.store.emplace(*options.store);
  if (!options.key.empty()) serving.certificate = {options.certificate, options.key};
  const Workspace workspace = local_workspace(console, "serve");
  if (!options.on_demand) dismiss_idle_server(workspace);
  server::serve(workspace, serving);
  if (!options.on_demand) console.result({{"pid", ::getpid()}}, [] { return ""; });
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
      .example("interlock -C /srv/network status")
      .action(show_status);
  root.subcommand("stop", "Stop the server; tasks that are running end aborted or held")
      .example("interlock stop")
      .action(stop_server);
  root.subcommand("serve",
                  "Run the server in the foreground, such as for a team; other commands start their own")
      .option("--listen HOST:PORT", &options->listen,
              "Also serve those with a token on TCP; a bare PORT is on loopback")
      .option("--store URL", &options->store,
              "A team's PostgreSQL database, which the workspace then keeps to. If it is empty, the store "
              "moves there")
      .option("--tls-cert FILE", &options->certificate,
              "The server's certificate chain, in PEM; needed off loopback")
      .option("--tls-key FILE", &options->key, "Its private key. SIGHUP reads both again")
      .option("--rate-limit", &options->rate_limit, "Requests a second for each token (default: 5000)")
      .option("--on-demand", &options->on_demand, "Instead run in the background, and leave when idle")
      .example("interlock serve --listen 8080")
      .example("interlock serve --listen 0.0.0.0:8443 --tls-cert chain.pem --tls-key key.pem")
      .example("interlock serve --listen 8080 --store postgresql://interlock@localhost/network")
      .action(options, serve_workspace);
}

}  // namespace interlock::cli
