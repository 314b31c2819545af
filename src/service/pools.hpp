#pragma once

#include "service/fastmap/edit.hpp"
#include "service/instance.hpp"
#include "tree/evaluate.hpp"

namespace interlock::service {

// Hands out the lowest free numbers and prefixes during one transaction. An allocation is an entry of its
// pool that is part of the service's output, and so lasts exactly as long as the service asks for it.
class Pools {
 public:
  // What one instance holds: values by kind, pool and name.
  static Texts held_in(const Edit& output);

  // `arguments` are those of the XPath function. `data` must still have the allocations of the instances that
  // are being deployed. Throws a `refused` error if the pool has no room.
  std::string allocate(xpath::Function function, const std::vector<std::string>& arguments,
                       const tree::Cursor& data, const std::string& service, Texts& held, Edit& output);

  using Number = __uint128_t;
  using Span = std::pair<Number, Number>;  // Both ends are in it.

 private:
  // Disjoint spans, by their first number.
  using Taken = std::map<Number, Number>;

  Taken& taken_in(const tree::Cursor& pool, bool six);

  std::map<std::pair<tree::Mark, bool>, Taken> taken_;
};

}  // namespace interlock::service
