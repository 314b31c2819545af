#pragma once

#include "service/fastmap/edit.hpp"
#include "service/instance.hpp"
#include "service/spans.hpp"
#include "tree/evaluate.hpp"
#include "tree/summaries.hpp"

namespace interlock::service {

// Hands out the lowest free numbers and prefixes during one transaction. An allocation is an entry of its
// pool that is part of the service's output, and so lasts exactly as long as the service asks for it.
class Pools {
 public:
  explicit Pools(const tree::Summaries<Allocated>& allocations) : allocations_(allocations) {}

  // What one instance holds: values by kind, pool and name.
  static Texts held_in(const Edit& output);

  // `arguments` are those of the XPath function. `data` must still have the allocations of the instances that
  // are being deployed. Throws a `refused` error if the pool has no room.
  std::string allocate(xpath::Function function, const std::vector<std::string>& arguments,
                       const tree::Cursor& data, const std::string& service, Texts& held, Edit& output);

 private:
  // Takes the first free block of `mask` + 1 numbers that is aligned to its size.
  std::optional<Spans::Number> take_first(const tree::Cursor& pool, bool six, Spans::Span within,
                                          Spans::Number mask);

  const tree::Summaries<Allocated>& allocations_;
  std::map<std::pair<tree::Mark, bool>, Spans> taken_;  // What this transaction knows not to be free.
};

}  // namespace interlock::service
