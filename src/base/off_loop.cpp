#include "base/off_loop.hpp"

#include <thread>

namespace interlock {

Async<> off_loop(Loop& loop, std::function<void()> work) {
  Pending<std::exception_ptr> done(loop);
  const std::jthread thread([&work, deliver = done.deliverer()] {
    try {
      work();
      deliver(nullptr);
    } catch (...) {
      deliver(std::current_exception());
    }
  });
  if (const std::exception_ptr error = co_await done) std::rethrow_exception(error);
}

}  // namespace interlock
