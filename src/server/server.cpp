#include "server/server.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "server/active_server.hpp"
#include "server/children.hpp"
#include "server/daemon.hpp"
#include "server/log.hpp"
#include "server/service_routes.hpp"
#include "server/standby.hpp"

namespace interlock::server {
namespace {

using workspace::Workspace;

constexpr double kDefaultIdleSeconds = 120;

// A server on demand soon leaves the lead to the team's own servers.
constexpr Duration kIdleInTeam{500};

// A server on demand has someone waiting for it, and so is never a standby.
std::unique_ptr<cluster::Lease> lead_or_give_up(cluster::Candidate& candidate) {
  for (; !candidate.has_seen_a_leader(); std::this_thread::sleep_for(cluster::Candidate::kLookEvery)) {
    if (auto lease = candidate.try_to_lead()) return lease;
  }
  fail(Error::Kind::refused, "this workspace belongs to a team, and {}; use --server", candidate.obstacle());
}

// A workspace with nothing to bring is most likely meant to stand by, and would instead lead a team of its
// own, whose health draws the clients of the real one. One that simulates every device is only a trial.
void refuse_to_found_from_nothing(const Workspace& workspace, const store::Address& address) {
  if (cluster::membership_of(workspace) || cluster::has_own_work(workspace)) return;
  if (workspace.settings().value("simulated", false) || cluster::has_store(address)) return;
  fail(Error::Kind::refused,
       "{} holds no store, and this workspace has no devices or tokens to bring; name your team's database, "
       "or start a new team there with `interlock store move URL`",
       address.name());
}

// A process that listens, and is either active or a standby.
class Server {
 public:
  Server(const Workspace& workspace, const Descriptor& lock, const Options& options)
      : workspace_(workspace), options_(options) {
    const Json settings = workspace.settings();
    if (options.lifetime == Lifetime::on_demand)
      patience_ = from_seconds(settings.value("idle_timeout", kDefaultIdleSeconds));
    if (options.listen) url_ = http_->listen(*options.listen, options.certificate).url();
    if (const std::optional<cluster::Membership> membership = settle_membership()) {
      enter_team(std::make_unique<cluster::Candidate>(workspace, *membership, lock, url_));
    } else {
      activate(nullptr);
    }
    http_->listen_locally(socket_.path);
  }

  void run() {
    log_info("serving", {{"workspace", workspace_.root().string()}, {"pid", ::getpid()}, {"url", url_}});
    last_busy_ = http_->now();
    if (active_) active_->start();
    check_life();
    const auto body_limit = [this](const http::Request& request) -> std::size_t {
      return active_ ? active_->services().api.body_limit(request) : 4096;
    };
    const auto handle = [this](http::Request request) {
      last_busy_ = http_->now();
      active_ ? active_->serve(std::move(request)) : standby_->serve(request);
    };
    http_->run({body_limit, handle},
               [this](int signal) { signal == SIGHUP ? reload_certificate() : shut_down(); });
    log_info("stopped");
  }

 private:
  std::optional<cluster::Membership> settle_membership() const {
    if (const auto address = cluster::address_to_join(workspace_, options_.store)) {
      refuse_to_found_from_nothing(workspace_, *address);
      const std::optional<upkeep::Census> moved = cluster::join_team(workspace_, *address);
      if (moved && !patience_)
        log_info("store moved",
                 {{"store", address->name()}, {"devices", moved->devices}, {"tasks", moved->tasks}});
    }
    return cluster::membership_of(workspace_);
  }

  // A database that is out of reach at the first start is more likely a mistake than an outage.
  void enter_team(std::unique_ptr<cluster::Candidate> candidate) {
    if (patience_) {
      patience_ = std::min(*patience_, kIdleInTeam);
      return activate(lead_or_give_up(*candidate));
    }
    if (auto lease = cluster::was_restarted() ? nullptr : candidate->try_to_lead())
      return activate(std::move(lease));
    standby_.emplace(*http_, std::move(candidate),
                     Standby::Hooks{std::bind_front(&Server::take_over, this), [this] { shut_down(); }});
  }

  void activate(std::unique_ptr<cluster::Lease> lease) {
    active_.emplace(workspace_, *http_, options_, std::move(lease), [this] { shut_down(); });
    if (!options_.certificate) active_->services().loopback_url = url_;
  }

  void take_over(std::unique_ptr<cluster::Lease> lease) {
    if (stopping_) return;
    activate(std::move(lease));
    standby_.reset();
    active_->start();
  }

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
    cluster::forbid_restarts();
    if (active_) active_->services().children->stop_all();
    http_->close_listeners();
    check_life();
  }

  void check_life() {
    if (stopping_ && active_)
      active_->services().engine.abandon_all(Error(Error::Kind::failed, "the server was stopped"));
    const bool working = (active_ && active_->working()) || http_->unanswered() > 0;
    const bool listening = active_ && is_listening(active_->services());
    if (working || listening || http_->connections() > 0) last_busy_ = http_->now();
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

  const Workspace& workspace_;
  const Options& options_;
  const Workspace::Socket socket_ = workspace_.socket();
  std::unique_ptr<http::Server> http_ = http::Server::make();
  std::string url_;
  std::optional<Duration> patience_;  // Of a server on demand.
  std::optional<Standby> standby_;
  std::optional<ActiveServer> active_;
  Time last_busy_;
  bool stopping_ = false;
  Loop::Timer timer_;
};

void send_errors_to(const Path& file) {
  const Descriptor log(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  ::dup2(log ? log.get() : STDOUT_FILENO, STDERR_FILENO);
}

}  // namespace

void serve(const Workspace& workspace, const Options& options) {
  const bool on_demand = options.lifetime == Lifetime::on_demand;
  ::umask(0077);
  if (on_demand && ::daemon(0, 1) != 0) fail_system("cannot detach the server");
  // Held until the process has gone, which is what `interlock stop` waits for.
  static const Descriptor lock =
      cluster::was_restarted() ? cluster::take_kept_descriptor() : workspace.try_lock();
  if (!lock && on_demand) return;
  if (!lock)
    fail(Error::Kind::refused, "{} has a server already; `interlock stop` ends it",
         workspace.root().string());
  allow_many_connections();
  if (!on_demand) prepare_to_restart(lock.get());
  Server server(workspace, lock, options);
  if (on_demand) send_errors_to(workspace.state_folder() / "server.log");
  server.run();
}

}  // namespace interlock::server
