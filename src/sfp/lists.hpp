#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace interlock::sfp {

// A list of lists, in two allocations.
template <typename T>
class Lists {
 public:
  // `each(add)` is called twice, and must call add(list, item) for the same items both times.
  template <typename Each>
  static Lists grouped(std::size_t count, const Each& each) {
    Lists lists;
    std::vector<std::uint32_t>& starts = lists.starts_;
    starts = std::vector<std::uint32_t>(count + 2);
    each([&](std::size_t list, const T&) { ++starts[list + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    lists.items_.resize(starts.back());
    each([&](std::size_t list, const T& item) { lists.items_[starts[list + 1]++] = item; });
    starts.pop_back();
    return lists;
  }

  void push_back(std::span<const T> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    starts_.push_back(items_.size());
  }

  std::span<const T> operator[](std::size_t list) const {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }

  std::uint32_t size() const { return starts_.size() - 1; }
  std::span<const T> items() const { return items_; }

  bool operator==(const Lists&) const = default;

 private:
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<T> items_;
};

}  // namespace interlock::sfp
