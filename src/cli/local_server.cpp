#include "cli/local_server.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace interlock::cli {
using workspace::Workspace;

Workspace local_workspace(const Console& console, std::string_view command) {
  if (!console.server.empty() && console.server != "local")
    reject("`{}` works on this machine's workspace, so it takes no --server", command);
  return Workspace::find(console.folder);
}

Json stop_and_wait(client::Client& client) {
  Json status = client.post("/stop", Json::object());
  // The server holds this lock until it has gone, unless another has taken its place by then.
  const Descriptor lock(
      ::open((client.workspace().state_folder() / "server.lock").c_str(), O_RDONLY | O_CLOEXEC));
  while (::flock(lock.get(), LOCK_SH | LOCK_NB) != 0 && !client::Client::connect_if_running(client.address()))
    ::usleep(2000);
  return status;
}

void dismiss_idle_server(const Workspace& workspace) {
  auto client = client::Client::connect_if_running({workspace});
  if (!client || client->get("/status").at("on_demand") == false) return;
  const Json open = client->get("/tasks?open").at("tasks");
  if (std::ranges::all_of(open, [](const Json& task) { return task["state"] == "held"; }))
    stop_and_wait(*client);
}

Descriptor lock_workspace(const Workspace& workspace) {
  dismiss_idle_server(workspace);
  Descriptor lock = workspace.try_lock();
  if (!lock)
    fail(Error::Kind::refused, "{} has a server; `interlock stop` ends it", workspace.root().string());
  return lock;
}

}  // namespace interlock::cli
