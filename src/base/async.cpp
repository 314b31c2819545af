#include "base/async.hpp"

namespace interlock {

struct Scope::Root {
  struct promise_type {
    promise_type(Scope& scope, Async<>& /*work*/) : scope(scope) { scope.running_.insert(address()); }
    ~promise_type() { scope.running_.erase(address()); }

    void* address() { return std::coroutine_handle<promise_type>::from_promise(*this).address(); }

    Root get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }

    Scope& scope;
  };
};

Scope::~Scope() {
  while (!running_.empty()) std::coroutine_handle<>::from_address(*running_.begin()).destroy();
}

void Scope::spawn(Async<> work) { run(std::move(work)); }

Scope::Root Scope::run(Async<> work) { co_await work; }

Async<Turnstile::Turn> Turnstile::enter() {
  const std::shared_ptr<Queue> queue = queue_;
  if (std::exchange(queue->taken, true)) {
    Pending<> called(loop_);
    queue->waiting.push_back(called.deliverer());
    co_await called;
  }
  const auto pass_on = [queue](void* /*turn*/) {
    queue->taken = !queue->waiting.empty();
    if (!queue->taken) return;
    queue->waiting.front()({});
    queue->waiting.pop_front();
  };
  co_return Turn(queue.get(), pass_on);
}

}  // namespace interlock
