#pragma once

#include <cstdint>
#include <vector>

namespace interlock::fabric {

// The prime of which `number` is a power, or 0 if there is none.
int prime_base(std::int64_t number);

// The finite field of a prime power's order. An element is a polynomial whose coefficients are its digits.
class GaloisField {
 public:
  explicit GaloisField(int order);

  int add(int a, int b) const { return add_multiple(a, b, 1); }
  int multiply(int a, int b) const { return a == 0 || b == 0 ? 0 : power(logarithms_[a] + logarithms_[b]); }

  // A power of the primitive element, which for a prime order is the smallest there is.
  int power(int exponent) const { return powers_[exponent % (order_ - 1)]; }

 private:
  int add_multiple(int a, int b, int factor) const;

  int order_;
  int prime_;
  std::vector<int> powers_;
  std::vector<int> logarithms_;
};

}  // namespace interlock::fabric
