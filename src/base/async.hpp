#pragma once

#include <coroutine>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_set>
#include <utility>
#include <variant>

#include "base/loop.hpp"

// Coroutines for code that runs on one Loop. Asio has its own, but they would tie the engine to a real clock
// and add seconds to each file's compilation.
//
// GCC 12 destroys braced temporaries twice when they appear in a co_await expression (GCC bug 99576), so give
// such arguments, and lambdas, a name first.

namespace interlock {

namespace detail {

template <typename T>
struct Returned {
  std::optional<T> value;
  void return_value(T result) { value = std::move(result); }
  T take() { return std::move(*value); }
};

template <>
struct Returned<void> {
  void return_void() {}
  void take() {}
};

}  // namespace detail

// A coroutine that starts when it is awaited. What its reference parameters name must outlive that wait.
template <typename T = void>
class [[nodiscard]] Async {
 public:
  struct promise_type : detail::Returned<T> {
    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    std::coroutine_handle<> caller;
    std::exception_ptr error;

    Async get_return_object() { return Async(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void unhandled_exception() { error = std::current_exception(); }
  };

  Async(Async&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Async() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  T await_resume() {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return handle_.promise().take();
  }

 private:
  explicit Async(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

// A value that a callback will deliver. Await it once.
template <typename T = std::monostate>
class Pending {
 public:
  explicit Pending(Loop& loop) : loop_(&loop) {}
  Pending(Pending&&) noexcept = default;
  ~Pending() {
    if (state_) state_->waiter = {};
  }

  // Any thread may call the result, once. It is harmless after this object has gone.
  std::function<void(T)> deliverer() const {
    return [loop = loop_, state = state_](T value) {
      loop->post([state, value = std::move(value)]() mutable {
        state->value = std::move(value);
        if (state->waiter) std::exchange(state->waiter, {}).resume();
      });
    };
  }

  bool await_ready() const { return state_->value.has_value(); }
  void await_suspend(std::coroutine_handle<> waiter) { state_->waiter = waiter; }
  T await_resume() { return std::move(*state_->value); }

 private:
  struct State {
    std::optional<T> value;
    std::coroutine_handle<> waiter;
  };

  Loop* loop_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

// Runs coroutines that nobody awaits, and destroys those still suspended when it goes.
class Scope {
 public:
  Scope() = default;
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  // Starts `work` now. It must not throw.
  void spawn(Async<> work);

  bool empty() const { return running_.empty(); }

 private:
  struct Root;
  Root run(Async<> work);

  std::unordered_set<void*> running_;
};

// Lets coroutines take turns, in the order in which they ask.
class Turnstile {
 public:
  // The turn lasts until the last copy of this is destroyed.
  using Turn = std::shared_ptr<void>;

  explicit Turnstile(Loop& loop) : loop_(loop) {}

  Async<Turn> enter();
  bool taken() const { return queue_->taken; }

 private:
  struct Queue {
    bool taken = false;
    std::deque<std::function<void(std::monostate)>> waiting;
  };

  Loop& loop_;
  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
};

}  // namespace interlock
