#pragma once

#include <cstddef>
#include <cstdint>

// Programs past these limits are refused. All lie well above what real programs use.
namespace interlock::p4 {

inline constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20;  // After preprocessing.
inline constexpr int kMaxIncludeDepth = 64;
inline constexpr int kMaxNesting = 1000;  // Of expressions and statements, with the calls between them.
inline constexpr int kMaxTypeNesting = 100;
inline constexpr std::int64_t kMaxWidth = 1 << 17;      // Bits of one number. A jumbo frame fits.
inline constexpr std::int64_t kMaxTypeParts = 1 << 17;  // Fields of one type, with all that they contain.
inline constexpr std::size_t kMaxInstances = 100'000;

// Counts one level of recursion for as long as it lives.
class Nested {
 public:
  explicit Nested(int& depth) : depth_(++depth) {}
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() { --depth_; }

  bool too_deep() const { return depth_ > kMaxNesting; }

 private:
  int& depth_;
};

}  // namespace interlock::p4
