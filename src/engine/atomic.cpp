#include "engine/atomic.hpp"

#include "engine/fan_out.hpp"
#include "engine/undoing.hpp"

namespace interlock::engine {
namespace {

Async<> confirm_step(Core& core, Task& task, std::size_t number) {
  const Step& step = task.log.steps()[number];
  Names devices;
  for (const Attempt& attempt : step.attempts) devices.push_back(attempt.device);
  FanOut fan_out(core, job_of(task, step, task.caller), devices,
                 [&](const std::string& device) { return task.draft.device(device); });
  const FanOut::Complete complete = [&](std::size_t index, device::Call& call) {
    call.operation = operation_name(task, number);
    call.saved = step.attempts[index].saved;
  };
  FanOut::Indexes refused;
  const FanOut::Take take = [&](std::size_t index, device::Reply& reply) {
    if (!succeeded(reply.outcome)) {
      reply.untouched = false;
      reply.message = "not confirmed: " + reply.message;
      take_outcome(task.log.attempt(number, index), reply);
      refused.push_back(index);
    }
    return true;
  };
  const FanOut::Indexes all = fan_out.all();
  co_await fan_out.ask(device::Action::confirm, all, complete, take);
  task.log.finish(number, refused);
  task.log.set_stage(number, Step::Stage::confirmed);
  if (!refused.empty()) throw Error(Error::Kind::failed, *describe_failures(step));
  co_await core.flush(task);
}

}  // namespace

Async<> decide_atomic_step(Core& core, Task& task, std::size_t step) {
  task.log.set_stage(step, Step::Stage::decided);
  try {
    co_await core.flush(task);
  } catch (const Error&) {
    task.log.retract_decision(step);
    throw;
  }
  co_await confirm_step(core, task, step);
}

Async<> resolve_atomic_step(Core& core, Task& task) {
  const std::deque<Step>& steps = task.log.steps();
  std::size_t number = steps.size();
  while (number > 0 && steps[number - 1].role != Step::Role::work) --number;
  if (number-- == 0) co_return;
  try {
    if (steps[number].stage == Step::Stage::decided) co_await confirm_step(core, task, number);
    if (steps[number].stage != Step::Stage::provisional) co_return;
    std::vector<rollback::Undo> plan = remaining_plan(task.log);
    std::erase_if(plan, [&](const rollback::Undo& undo) { return undo.step != number; });
    Names devices;
    for (const rollback::Undo& undo : plan) std::ranges::copy(undo.devices, std::back_inserter(devices));
    sort_distinct(devices);

    co_await require_no_doubt(core, task, devices, task.caller);
    co_await run_plan(core, task, plan, task.caller);
  } catch (const Error& error) {
    task.setback = error.what();
  }
}

}  // namespace interlock::engine
