#pragma once

#include "service/state.hpp"

// Questions about a State. Each answer is JSON text, whose fields docs/services-api.md gives.

namespace interlock::service {

// RFC 7951, with the last node of the path as its one member. Operational data is left out unless it is asked
// for, by `with_state` or by the path.
std::string show_data(const State& state, const std::string& path, bool with_state);

std::string show_plan(const State& state, const std::string& path);
std::string explain_plan(const State& state, const std::string& path);

// What the instance changes as if it were the only one, or the reverse.
std::string show_modifications(const State& state, const std::string& path, bool reverse);

// `context` is a path. If it lies in an instance, that is $SERVICE.
std::string try_xpath(const State& state, const std::string& text, const std::string& context,
                      const Json& variables);

struct InstancePage {
  std::string match;   // Text that the path must hold.
  std::string status;  // Empty for any.
  std::size_t offset = 0;
  std::size_t limit = SIZE_MAX;
};

// By status, with the stuck ones first, and then by path.
std::string list_instances(const State& state, const InstancePage& page);
std::string list_queue(const State& state);
std::string list_packages(const Catalog& catalog);

}  // namespace interlock::service
