#include "p4/cost/polynomial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace interlock::p4 {

Polynomial::Polynomial(double number) { add({}, number); }

Polynomial Polynomial::symbol(std::string name) {
  Polynomial result;
  result.add({std::move(name)}, 1);
  return result;
}

void Polynomial::add(const Product& product, double coefficient) {
  if (coefficient == 0) return;
  const double sum = terms_[product] += coefficient;
  // What is left when two terms cancel is rounding.
  if (std::abs(sum) < 1e-12 * std::abs(coefficient)) terms_.erase(product);
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [product, coefficient] : other.terms_) sum.add(product, coefficient);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial result;
  for (const auto& [left, a] : terms_) {
    for (const auto& [right, b] : other.terms_) {
      Product product;
      std::ranges::merge(left, right, std::back_inserter(product));
      result.add(product, a * b);
    }
  }
  return result;
}

double Polynomial::coefficient(const Product& product) const {
  const auto found = terms_.find(product);
  return found == terms_.end() ? 0 : found->second;
}

std::optional<double> Polynomial::number() const {
  return terms_.size() == terms_.count({}) ? std::optional(coefficient({})) : std::nullopt;
}

std::string Polynomial::text(bool starred) const {
  std::vector<std::pair<Product, double>> terms(terms_.rbegin(), terms_.rend());
  std::ranges::stable_sort(terms, {}, [](const auto& term) { return term.first.size(); });
  const bool letters = !starred && std::ranges::all_of(terms, [](const auto& term) {
    return std::ranges::all_of(term.first, [](const std::string& name) { return name.size() == 1; });
  });
  std::string text;
  for (auto& [factors, coefficient] : terms) {
    if (std::abs(coefficient) != 1 || factors.empty())
      factors.push_back(fmt::format("{:.12g}", std::abs(coefficient)));
    text += coefficient < 0 ? " - " : text.empty() ? "" : " + ";
    text += fmt::to_string(fmt::join(factors.rbegin(), factors.rend(), letters ? "" : "*"));
  }
  return text.empty() ? "0" : text;
}

}  // namespace interlock::p4
