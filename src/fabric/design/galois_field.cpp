#include "fabric/design/galois_field.hpp"

namespace interlock::fabric {

int prime_base(std::int64_t number) {
  if (number < 2) return 0;
  int prime = 2;
  while (number % prime != 0) ++prime;
  while (number % prime == 0) number /= prime;
  return number == 1 ? prime : 0;
}

// Tries each value for x^degree until the powers of x run through every element but zero.
GaloisField::GaloisField(int order) : order_(order), prime_(prime_base(order)), logarithms_(order) {
  const int top = order / prime_;
  for (int overflow = 1; std::ssize(powers_) != order - 1; ++overflow) {
    powers_.clear();
    int element = 1;
    do {
      logarithms_[element] = static_cast<int>(powers_.size());
      powers_.push_back(element);
      element = add_multiple(element % top * prime_, overflow, element / top);
    } while (element != 1 && std::ssize(powers_) < order);
  }
}

int GaloisField::add_multiple(int a, int b, int factor) const {
  int sum = 0;
  for (int place = 1; place < order_; place *= prime_)
    sum += (a / place + b / place * factor) % prime_ * place;
  return sum;
}

}  // namespace interlock::fabric
