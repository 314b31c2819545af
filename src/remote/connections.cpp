#include "remote/connections.hpp"

#include <algorithm>

namespace interlock::remote {
namespace {

constexpr Duration kIdleTime = std::chrono::minutes(1);
constexpr Duration kCheckTime = std::chrono::seconds(5);

bool still_usable(Connection& connection, Deadline deadline) {
  try {
    return connection.usable(std::min(deadline, deadline_in(kCheckTime)));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::shared_ptr<Connection> Connections::lend(const std::string& identity, std::size_t cap, Deadline deadline,
                                              const Opener& open) {
  auto connection = reserve(identity, cap);
  try {
    if (connection && !still_usable(*connection, deadline)) connection.reset();
    if (!connection) connection = open();
  } catch (...) {
    give_back(identity, nullptr);
    throw;
  }
  return {connection.release(),
          [this, identity](Connection* used) { give_back(identity, std::unique_ptr<Connection>(used)); }};
}

std::unique_ptr<Connection> Connections::reserve(const std::string& identity, std::size_t cap) {
  std::list<Idle> closing;  // Outlives the lock, as closing takes a while.
  const std::scoped_lock lock(mutex_);
  ++lent_;
  std::unique_ptr<Connection> connection;
  if (const auto found = std::ranges::find(idle_, identity, &Idle::identity); found != idle_.end()) {
    connection = std::move(found->connection);
    idle_.erase(found);
  }
  while (!idle_.empty() && idle_.size() + lent_ > cap) closing.splice(closing.end(), idle_, idle_.begin());
  return connection;
}

void Connections::give_back(const std::string& identity, std::unique_ptr<Connection> connection) {
  const std::scoped_lock lock(mutex_);
  --lent_;
  if (!connection) return;
  idle_.push_back({identity, std::move(connection), deadline_in(kIdleTime)});
  if (!janitor_.joinable()) janitor_ = std::jthread([this](const std::stop_token& stop) { expire(stop); });
  if (idle_.size() == 1) changed_.notify_one();
}

void Connections::expire(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !idle_.empty(); }) && !stop.stop_requested()) {
    const Deadline next = idle_.front().expiry;
    changed_.wait_until(lock, stop, next, [] { return false; });
    idle_.remove_if([](const Idle& idle) { return time_until(idle.expiry) <= Duration(0); });
  }
}

}  // namespace interlock::remote
