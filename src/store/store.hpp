#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "network/change.hpp"

namespace interlock::store {

using TaskId = std::int64_t;
using Files = std::map<std::string, std::string>;

struct TaskRow {
  TaskId id = 0;
  bool open = true;     // Waiting, running or held.
  std::string summary;  // JSON.
};

struct JournalRow {
  TaskId task = 0;
  std::int64_t sequence = 0;
  std::string entry;  // JSON.
  // What devices held before a write. It may contain secrets, and is wiped as the task ends.
  std::string saved;
};

struct RecordRow {
  network::Change::Subject subject;
  std::string_view key;
  const network::Record* record;  // Null removes it.
};

// Writes that become durable together or not at all. It borrows what its pointers and views name.
struct Batch {
  std::vector<TaskRow> tasks;
  std::vector<const JournalRow*> journal;
  std::vector<RecordRow> records;                             // Applied in order.
  std::vector<std::pair<std::string_view, TaskId>> mentions;  // A device, and a task whose journal names it.
  std::vector<std::pair<std::string_view, const Files*>> libraries;
};

struct Page {
  std::optional<TaskId> before;
  std::optional<std::int64_t> limit;
};

// The durable state of one workspace. One thread calls it. Reads see every write that has been reported done,
// and throw an `unavailable` error if they fail.
class Store {
 public:
  using Done = std::function<void(std::optional<std::string> failure)>;

  virtual ~Store() = default;

  // Returns at once. Batches are written in the order given; then `done` is called, from any thread.
  // The batch must live until then, or until drain() returns.
  virtual void write(const Batch& batch, Done done) = 0;

  // Waits until no batch is in use.
  virtual void drain() = 0;

  // Devices in the order of their names, then links, then resources.
  using RecordVisitor = std::function<void(network::Change::Subject, std::string_view key, network::Record)>;
  virtual void read_records(const RecordVisitor& visit) = 0;

  virtual TaskId last_task() = 0;
  virtual std::optional<TaskRow> task(TaskId id) = 0;

  // Oldest first. A page is the newest `limit` tasks below `before`.
  virtual std::vector<TaskRow> open_tasks() = 0;
  virtual std::vector<TaskRow> tasks(const Page& page) = 0;
  virtual std::vector<TaskId> tasks_mentioning(std::string_view device) = 0;

  virtual std::vector<JournalRow> journal(TaskId task) = 0;
  virtual Files library(std::string_view digest) = 0;
};

}  // namespace interlock::store
