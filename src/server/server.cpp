#include "server/server.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "server/api.hpp"
#include "server/driver_registry.hpp"
#include "server/held_hook.hpp"
#include "server/log.hpp"
#include "server/services.hpp"
#include "store/sqlite_store.hpp"

namespace interlock::server {
namespace {

constexpr double kDefaultIdleSeconds = 120;

// Each waiting task has a connection.
void allow_many_connections() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

class Server {
 public:
  Server(const workspace::Workspace& workspace, const std::string& socket, const Options& options)
      : workspace_(workspace),
        options_(options),
        access_(std::make_shared<device::Access>(
            device::Access{workspace.root(), workspace.settings(), own_environment()})),
        store_(store::open_sqlite_store(workspace.state_folder() / "store.db")),
        http_(http::Server::make()),
        drivers_(*http_, workspace.state_folder()),
        engine_(*http_, *store_, drivers_, access_, std::bind_front(&HeldHook::notify, &hook_)),
        api_(*http_, engine_, options.rate_limit),
        services_{workspace,
                  *http_,
                  engine_,
                  drivers_,
                  api_,
                  [this] { shut_down(); },
                  options.lifetime == Lifetime::on_demand} {
    if (services_.on_demand)
      patience_ = from_seconds(access_->settings.value("idle_timeout", kDefaultIdleSeconds));
    if (options.listen) url_ = http_->listen(*options.listen, options.certificate).url();
    if (options.listen && !options.certificate) services_.loopback_url = url_;
    http_->listen_locally(socket);
  }

  void run() {
    log_info("serving", {{"workspace", workspace_.root().string()}, {"pid", ::getpid()}, {"url", url_}});
    last_busy_ = http_->now();
    start_services(services_);
    check_life();
    const auto handle = [this](http::Request request) {
      last_busy_ = http_->now();
      engine_.spawn(api_.serve(services_, std::move(request)));
    };
    http_->run({std::bind_front(&Api::body_limit, &api_), handle},
               [this](int signal) { signal == SIGHUP ? reload_certificate() : shut_down(); });
    log_info("stopped");
  }

 private:
  void reload_certificate() {
    try {
      if (options_.certificate) http_->use_certificate(*options_.certificate);
    } catch (const Error& error) {
      log_warning("the old certificate stays in use", {{"reason", error.what()}});
    }
  }

  // Lets the device calls that are running end, and leaves each task aborted or held.
  void shut_down() {
    stopping_ = true;
    http_->close_listeners();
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
      http_->close_listeners();
      if (!working && http_->connections() == 0) return http_->stop();
    }
    if (stopping_ && !working) return http_->stop();
    timer_ = http_->after(Duration(stopping_ ? 2 : 500), [this] { check_life(); });
  }

  const workspace::Workspace& workspace_;
  const Options& options_;
  std::shared_ptr<const device::Access> access_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<http::Server> http_;
  DriverRegistry drivers_;
  HeldHook hook_;
  engine::Engine engine_;
  Api api_;
  Services services_;
  std::string url_;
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

void serve(const workspace::Workspace& workspace, const Options& options) {
  const Lifetime lifetime = options.lifetime;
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
  Server server(workspace, socket.path, options);
  if (lifetime == Lifetime::on_demand) send_errors_to(state / "server.log");
  server.run();
}

}  // namespace interlock::server
