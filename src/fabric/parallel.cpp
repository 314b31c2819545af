#include "fabric/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace interlock::fabric {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto take_turns = [&] {
    try {
      for (std::size_t index = next++; index < count && !failed; index = next++) work(index);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min<std::size_t>(count, std::thread::hardware_concurrency())) {
      others.emplace_back(take_turns);
    }
    take_turns();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace interlock::fabric
