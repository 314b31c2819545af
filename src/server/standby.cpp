#include "server/standby.hpp"

#include <unistd.h>

#include "server/log.hpp"
#include "server/refusal.hpp"

namespace interlock::server {

Standby::Standby(Loop& loop, std::unique_ptr<cluster::Candidate> candidate, Hooks hooks)
    : loop_(loop),
      candidate_(std::move(candidate)),
      hooks_(std::move(hooks)),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

// It cannot check tokens, so only its owner may stop it, or learn of the leader and the database.
void Standby::serve(const http::Request& request) const {
  const bool is_owner = request.connection->is_local() && request.authorization.empty() && !request.fault;
  const bool stops = is_owner && request.method == "POST" && request.target == "/api/v1/stop";
  if (stops || (is_owner && request.target == "/api/v1/status")) {
    request.connection->respond(
        {200, to_text({{"pid", ::getpid()}, {"on_demand", false}, {"standby", obstacle_}})});
    if (stops) loop_.post(hooks_.shut_down);
    return;
  }
  const std::string message = "this server is a standby" + (is_owner ? ": " + obstacle_ : "");
  http::Response response = error_response(Error(Error::Kind::unavailable, message));
  response.headers += "Retry-After: 1\r\n";
  request.connection->respond(std::move(response));
}

void Standby::watch(const std::stop_token& stop) {
  for (std::string told; !stop.stop_requested();) {
    std::this_thread::sleep_for(cluster::Candidate::kLookEvery);
    try {
      if (const auto lease = std::make_shared<std::unique_ptr<cluster::Lease>>(candidate_->try_to_lead());
          *lease)
        return on_loop([lead = hooks_.lead, lease] { lead(std::move(*lease)); });
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::unavailable) return on_loop([error] { throw Error(error); });
    }
    if (told == candidate_->obstacle()) continue;
    told = candidate_->obstacle();
    log_info("standing by", {{"reason", told}});
    on_loop([this, told] { obstacle_ = told; });
  }
}

void Standby::on_loop(std::function<void()> work) {
  loop_.post([alive = std::weak_ptr(alive_), work = std::move(work)] {
    if (!alive.expired()) work();
  });
}

}  // namespace interlock::server
