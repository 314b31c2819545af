#pragma once

#include <map>
#include <mutex>

#include "base/files.hpp"
#include "base/loop.hpp"
#include "store/postgres.hpp"

namespace interlock::cluster {

// The loop of a thread that waits mainly for a database's notifications.
class DatabaseLoop final : public Loop {
 public:
  DatabaseLoop();

  Time now() const override;
  void post(std::function<void()> work) override;
  Timer after(Duration delay, std::function<void()> work) override;

  // Waits for a notification or for work, but no longer than `longest`. Then runs the work that is due.
  void turn(store::Postgres& sql, Duration longest);

 private:
  using Work = std::function<void()>;

  Descriptor bell_;
  std::mutex mutex_;
  std::vector<Work> posted_;
  std::multimap<Time, std::weak_ptr<Work>> timers_;
};

}  // namespace interlock::cluster
