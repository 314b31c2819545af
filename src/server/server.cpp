#include "server/server.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/driver_registry.hpp"
#include "server/held_hook.hpp"
#include "server/log.hpp"
#include "server/services.hpp"
#include "store/sqlite_store.hpp"

namespace interlock::server {
namespace {

constexpr double kDefaultIdleSeconds = 120;

Async<std::string> show_status(Services& services, Request& /*request*/) {
  const network::Inventory& inventory = services.engine.inventory();
  co_return to_text({{"pid", ::getpid()},
                     {"workspace", services.workspace.root().string()},
                     {"devices", inventory.names().size()},
                     {"links", inventory.link_count()}});
}

Async<std::string> stop_server(Services& services, Request& request) {
  services.shut_down();
  return show_status(services, request);
}

Router all_routes() {
  Router router;
  add_work_routes(router);
  add_task_routes(router);
  add_inventory_routes(router);
  add_import_routes(router);
  add_config_routes(router);
  add_service_routes(router);

  add_rule_routes(router);
  add_sim_routes(router);
  router.get("/status", show_status);
  router.post("/stop", stop_server);
  return router;
}

// Each waiting task has a connection.
void allow_many_connections() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

class Server {
 public:
  Server(const workspace::Workspace& workspace, const std::string& socket, Lifetime lifetime)
      : workspace_(workspace),
        access_(std::make_shared<device::Access>(
            device::Access{workspace.root(), workspace.settings(), own_environment()})),
        store_(store::open_sqlite_store(workspace.state_folder() / "store.db")),
        http_(HttpServer::listen(socket)),
        drivers_(*http_, workspace.state_folder()),
        engine_(*http_, *store_, drivers_, access_, std::bind_front(&HeldHook::notify, &hook_)),
        services_{workspace, *http_, engine_, drivers_, [this] { shut_down(); }} {
    if (lifetime == Lifetime::on_demand)
      patience_ = from_seconds(access_->settings.value("idle_timeout", kDefaultIdleSeconds));
  }

  void run() {
    log_info(fmt::format("serving {} as process {}", workspace_.root().string(), ::getpid()));
    last_busy_ = http_->now();
    start_services(services_);
    check_life();
    const auto handle = [this](HttpRequest request) {
      last_busy_ = http_->now();
      engine_.spawn(router_.serve(services_, std::move(request)));
    };
    http_->run(handle, [this] { shut_down(); });
    log_info("stopped");
  }

 private:
  // Lets the device calls that are running end, and leaves each task aborted or held.
  void shut_down() {
    stopping_ = true;
    http_->close_listener();
    check_life();
  }

  void check_life() {
    if (stopping_) engine_.abandon_all(Error(Error::Kind::failed, "the server was stopped"));
    const bool working = hook_.busy() || !engine_.idle() || http_->unanswered() > 0;
    if (working || http_->connections() > 0) last_busy_ = http_->now();
    std::error_code ignored;
    const bool deleted = !std::filesystem::exists(workspace_.root() / ".interlock/server.lock", ignored);
    if (patience_ && http_->connections() == 0 && (deleted || http_->now() - last_busy_ > *patience_)) {
      // A client that slips in now is served, and the server leaves after it.
      http_->close_listener();
      if (!working && http_->connections() == 0) return http_->stop();
    }
    if (stopping_ && !working) return http_->stop();
    timer_ = http_->after(Duration(stopping_ ? 2 : 500), [this] { check_life(); });
  }

  const workspace::Workspace& workspace_;
  std::shared_ptr<const device::Access> access_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<HttpServer> http_;
  DriverRegistry drivers_;
  HeldHook hook_;
  const Router router_ = all_routes();
  engine::Engine engine_;
  Services services_;
  std::optional<Duration> patience_;
  Time last_busy_;
  bool stopping_ = false;
  Loop::Timer timer_;
};

void send_errors_to(const Path& file) {
  const Descriptor log(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  ::dup2(log ? log.get() : STDOUT_FILENO, STDERR_FILENO);
}

}  // namespace

void serve(const workspace::Workspace& workspace, Lifetime lifetime) {
  ::umask(0077);
  if (lifetime == Lifetime::on_demand && ::daemon(0, 1) != 0) fail_system("cannot detach the server");
  const Path state = workspace.state_folder();
  // Held until the process has gone, which is what `interlock stop` waits for.
  const int lock = ::open((state / "server.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (lock < 0) fail_system("cannot open " + (state / "server.lock").string());
  if (::flock(lock, LOCK_EX | LOCK_NB) != 0) {
    if (lifetime == Lifetime::on_demand) return;
    fail(Error::Kind::refused, "{} has a server already; `interlock stop` ends it",
         workspace.root().string());
  }
  allow_many_connections();
  const workspace::Workspace::Socket socket = workspace.socket();
  Server server(workspace, socket.path, lifetime);
  if (lifetime == Lifetime::on_demand) send_errors_to(state / "server.log");
  server.run();
}

}  // namespace interlock::server
