#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "base/async.hpp"
#include "base/error.hpp"
#include "engine/requests.hpp"
#include "engine/step.hpp"
#include "network/draft.hpp"

namespace interlock::engine {

struct Core;
struct Task;

// A region that a task has opened, numbered from zero.
using AreaId = std::size_t;

// One request's hold on a running task. While it lives, the task's other requests wait.
//
// A call that must wait for a lock may end the task instead, when the wait times out or breaks a deadlock.
// It then throws the reason. Any other error leaves the task running.
class Transaction {
 public:
  Transaction(Core& core, std::shared_ptr<Task> task, Turnstile::Turn turn);
  Transaction(Transaction&&) = default;
  Transaction& operator=(Transaction&&) = default;
  ~Transaction();

  TaskId id() const;
  const Options& options() const;
  const Caller& caller() const;

  // Checks the selector, and takes no lock yet.
  AreaId open(Selector selector);
  const region::Region& region(AreaId area) const;

  // Locks several areas at once, so that a task that does this first cannot deadlock.
  Async<> lock(std::vector<std::pair<AreaId, Mode>> wanted);

  // Locks the area and lists its devices, in byte order.
  Async<Names> devices(AreaId area, Mode mode);

  // Whether the device failed within the task's budget. devices() leaves such devices out.
  bool has_given_up_on(const std::string& device) const;

  // Locks devices by name, exclusively. A name must be locked in this way before it is added.
  Async<> lock_names(Names names);

  // The same for resources, by key, which need not exist. Devices may be locked in the same request.
  Async<> lock_resources(const Names& keys, Mode mode, Names devices = {});

  // The committed state with the task's writes over it. Only what the task has locked stays as it was read.
  const network::Draft& view() const;

  // The same, except that a snapshot shows the committed state alone.
  const network::Draft& view(AreaId area) const;

  // Writes to the store, all or nothing, as one step of the audit trail and of the rollback plan.
  // The task must hold each device concerned exclusively.
  Async<> edit(std::string op, std::vector<network::Change> changes);

  struct Applied {
    const Step* step;
    std::optional<Error> failure;  // After a failed write the task can only read, and cannot commit.
  };

  // Runs a device function on the area's devices.
  Async<Applied> apply(AreaId area, Invocation invocation);

 private:
  Core* core_;
  std::shared_ptr<Task> task_;
  Turnstile::Turn turn_;
  network::Draft committed_;
};

}  // namespace interlock::engine
