#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "interlock/error.hpp"

// Network changes as transactions, from C++.
//
//   interlock::Task task("/srv/network");
//   interlock::Network pod = task.network(R"(dc1\.pod3\..*)");
//   pod.apply("drain");
//   pod.set("firmware", "9.2");
//   pod.apply("push");
//   pod.apply("undrain");
//   task.commit();
//
// Calls block, for as long as a lock or a device takes, and throw interlock::Error. An error of kind `retry`
// means that the task was aborted before it touched a device, and can be run again with
// TaskOptions::retry_of. A Task and its Networks belong to one thread at a time. Different Tasks are
// independent.

namespace interlock {

using Value = nlohmann::json;

struct Link {
  std::string a_end;
  std::string a_port;
  std::string z_end;
  std::string z_port;
  int index = 0;  // Tells apart parallel links whose ports have no names.

  auto operator<=>(const Link&) const = default;
};

struct TaskOptions {
  std::string name = "task";
  bool dry_run = false;
  bool urgent = false;
  bool roll_back_on_failure = false;
  std::size_t failure_budget = 0;
  std::optional<std::chrono::milliseconds> lock_timeout;
  std::optional<std::int64_t> take_over;
  std::optional<std::int64_t> retry_of;
  std::filesystem::path program = "interlock";  // Started as the server if the workspace has none.

  // A team's server. Each is by default INTERLOCK_SERVER, INTERLOCK_TOKEN or INTERLOCK_CA, or else what the
  // workspace's interlock.yaml names.
  std::string server;  // Its URL, or several between commas.
  std::string token;
  std::filesystem::path ca;  // Vouches for its certificate, in place of the system's authorities.
};

struct NetworkOptions {
  Value where = Value::object();    // Only devices whose attributes have these values,
  std::vector<std::string> groups;  // and that are in all these groups.
  bool snapshot = false;            // Read the last committed state, with no lock. It cannot be written.
  bool create = false;              // The devices need not exist yet.
};

struct ApplyOptions {
  Value arguments = Value::object();
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<bool> atomic;
};

class Task;

// A region within a task, valid while the task lives. A read takes a shared lock on it and a write an
// exclusive one, and the task keeps both to its end. Null stands for an unset attribute.
class Network {
 public:
  std::vector<std::string> devices();

  std::map<std::string, Value> get(const std::string& attribute);
  void set(const std::string& attribute, const Value& value);
  void set_each(const std::string& attribute, const std::map<std::string, Value>& values);

  // The same for the links that have both ends in the region.
  std::map<Link, Value> get_links(const std::string& attribute);
  void set_links(const std::string& attribute, const Value& value);
  void set_each_link(const std::string& attribute, const std::map<Link, Value>& values);

  // Runs a device function, and gives each device's output if it only reads, else "changed" or "unchanged".
  // After a write has failed the task cannot commit, even if the error is caught.
  std::map<std::string, std::string> apply(const std::string& function, const ApplyOptions& options = {});

  void add_device(const std::string& name, const Value& attributes = Value::object());
  void remove_device(const std::string& name);  // With its links.
  void rename_device(const std::string& name, const std::string& new_name);
  void add_link(const Link& link, const Value& attributes = Value::object());
  void remove_link(const Link& link);

  // Any other operation of the HTTP API on this region, such as "config". See docs/api.md.
  Value call(const std::string& operation, Value fields);

 private:
  friend class Task;
  Network(Task& task, std::int64_t number) : task_(&task), number_(number) {}

  Task* task_;
  std::int64_t number_;
};

// One transaction. Destroyed without commit(), it fails: it is aborted if it touched no device, and otherwise
// held with a rollback plan. The same happens if the process dies.
class Task {
 public:
  // Begins a task in the workspace that holds the folder. In a program started by `interlock run`, joins that
  // command's task instead, whose options then apply and which commits when the program exits with status 0.
  explicit Task(const std::filesystem::path& workspace = ".", const TaskOptions& options = {});
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task();

  std::int64_t id() const;

  // A regular expression that must match the whole name, or a list of names. Matching nothing is an error.
  Network network(const std::string& pattern, const NetworkOptions& options = {});
  Network network_of(const std::vector<std::string>& names, const NetworkOptions& options = {});

  // Locks all at once. A task that declares all its regions first never deadlocks.
  void declare(const std::vector<Network>& write, const std::vector<Network>& read = {});

  // Returns once the commit is durable, with the task's report. Throws if it did not commit whole.
  Value commit();

 private:
  friend class Network;
  Value call(const std::string& operation, const Value& fields);
  Network open(Value selector, const NetworkOptions& options);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace interlock
