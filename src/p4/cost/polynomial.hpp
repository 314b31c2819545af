#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace interlock::p4 {

// A sum of products of named symbols, each with a coefficient.
class Polynomial {
 public:
  using Product = std::vector<std::string>;  // In order.

  Polynomial(double number = 0);
  static Polynomial symbol(std::string name);

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;

  const std::map<Product, double>& terms() const { return terms_; }
  double coefficient(const Product& product) const;
  std::optional<double> number() const;  // Nothing if it has a symbol.

  // As in "117 + 101p + 558m + 279pm" if all symbols are single letters, else or on request with '*' between
  // factors.
  std::string text(bool starred = false) const;

 private:
  void add(const Product& product, double coefficient);

  std::map<Product, double> terms_;
};

}  // namespace interlock::p4
