#include "server/events.hpp"

#include "server/log.hpp"

namespace interlock::server {
namespace {

constexpr Duration kEventPause{50};
constexpr Duration kHeartbeat{5000};

std::string event_text(std::string_view name, std::string_view json) {
  return fmt::format("event: {}\ndata: {}\n\n", name, json);
}

}  // namespace

Events::Events(Loop& loop, engine::Engine& engine, const Accounts& accounts)
    : loop_(loop), engine_(engine), accounts_(accounts) {
  engine.add_listener([this](engine::TaskId id, std::string_view) {
    if (subscribers_.empty()) return;
    changed_.insert(id);
    send_soon();
  });
  engine.add_observer([this](engine::TaskId, std::span<const engine::Written> written) {
    if (subscribers_.empty()) return;
    for (const engine::Written& one : written) ++written_.at(static_cast<std::size_t>(one.subject));
    send_soon();
  });
  beat();
}

void Events::subscribe(std::shared_ptr<http::Connection> connection, Accounts::Who who, std::string token) {
  connection->begin_stream({.body = ": hello\n\n",
                            .type = "text/event-stream",
                            .headers = "Cache-Control: no-store\r\nX-Accel-Buffering: no\r\n"});
  const auto place =
      subscribers_.insert(subscribers_.end(), {std::move(connection), std::move(who), std::move(token)});
  place->connection->on_close([this, place] { loop_.post([this, place] { subscribers_.erase(place); }); });
}

void Events::send_soon() {
  if (!pause_) pause_ = loop_.after(kEventPause, [this] { send_changes(); });
}

void Events::send_changes() {
  pause_.reset();
  drop_lapsed();
  std::vector<std::string> summaries;
  try {
    for (const engine::TaskId id : std::exchange(changed_, {}))
      summaries.push_back(engine_.report(id, engine::Detail::summary));
  } catch (const Error& error) {
    // A stream with a gap would mislead; a subscriber loads again when it reconnects.
    log_warning(fmt::format("cannot send events: {}", error.what()));
    for (const Subscriber& subscriber : subscribers_) subscriber.connection->close();
  }
  const auto [devices, links, resources] = std::exchange(written_, {});
  const std::string commits =
      devices + links + resources == 0
          ? ""
          : event_text("inventory",
                       to_text({{"devices", devices}, {"links", links}, {"resources", resources}}));
  for (const Subscriber& subscriber : subscribers_) {
    std::string text = subscriber.who->region ? "" : commits;
    for (const std::string& summary : summaries) {
      if (subscriber.who->sees_task(summary)) text += event_text("task", summary);
    }
    subscriber.connection->send(text);
  }
}

void Events::beat() {
  drop_lapsed();
  for (const Subscriber& subscriber : subscribers_) subscriber.connection->send(":\n\n");
  heartbeat_ = loop_.after(kHeartbeat, [this] { beat(); });
}

void Events::drop_lapsed() {
  for (const Subscriber& subscriber : subscribers_) {
    if (!subscriber.token.empty() && !accounts_.identify(subscriber.token)) subscriber.connection->close();
  }
}

}  // namespace interlock::server
