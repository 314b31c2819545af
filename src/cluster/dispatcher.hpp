#pragma once

#include <set>

#include "cluster/database_loop.hpp"
#include "cluster/lease.hpp"
#include "cluster/private_files.hpp"
#include "cluster/restart.hpp"
#include "device/job.hpp"
#include "region/region.hpp"

namespace interlock::cluster {

// The team's workers, as the leader last saw them.
struct Roster {
  struct Crew {
    region::Region region;
    std::vector<std::int64_t> workers;
  };

  // Workers are named by the epochs of their leases. One that is leaving is only in `workers`.
  std::set<std::int64_t> available;
  std::vector<Crew> crews;       // The longest pattern first.
  Json workers = Json::array();  // [{"host", "pid", "region"}].

  // Devices that a worker is still writing to for an earlier leader.
  TextSet busy;
};

// The leader's end of the queue of device operations, on a thread of its own. It also watches the workers'
// leases, hands the team's key to newcomers, and keeps the private files in step. Any thread may call it.
class Dispatcher {
 public:
  // Called on its thread. No replies means that nothing came of the job, and that it may be sent elsewhere.
  using Done = std::function<void(std::optional<std::vector<device::Reply>>)>;

  Dispatcher(const Lease& lease, std::string key, FileMirror& files, Log log);
  ~Dispatcher();

  std::shared_ptr<const Roster> roster() const;

  void submit(std::int64_t worker, std::shared_ptr<const device::Job> job, Done done);

 private:
  struct Sent {
    std::int64_t worker;
    std::shared_ptr<const device::Job> job;
    Done done;
  };

  void run(const std::stop_token& stop);
  void enqueue(std::vector<Sent> jobs);
  void take_answers();
  void survey();
  void write_off(const Roster& roster);

  std::int64_t epoch_;
  std::string key_;
  FileMirror& files_;
  Log log_;
  std::unique_ptr<store::Postgres> sql_;
  DatabaseLoop loop_;
  LeaseWatch watch_;
  std::vector<Sent> unsent_;
  std::map<std::int64_t, Sent> sent_;  // By number.
  std::int64_t last_number_ = 0;
  bool inherits_ = true;  // Whether operations of earlier leaders may be left.
  TextSet stored_libraries_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Roster> roster_ = std::make_shared<Roster>();
  std::jthread thread_;
};

}  // namespace interlock::cluster
