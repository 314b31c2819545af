#pragma once

#include <array>
#include <map>

#include "engine/engine.hpp"
#include "server/route.hpp"

namespace interlock::server {

// Counts requests and tasks, for Prometheus.
class Metrics {
 public:
  Metrics(const Loop& loop, engine::Engine& engine);

  // A null route stands for all paths that have none.
  void count_request(const Route* route, int status, double seconds);

  // In Prometheus's text format.
  std::string report(std::size_t connections) const;

 private:
  static constexpr std::array kBounds = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0};

  struct Requests {
    std::map<int, std::uint64_t> by_status;
    std::array<std::uint64_t, kBounds.size() + 1> by_bound{};
    double seconds = 0;
  };

  void report_requests(std::string& out) const;

  const engine::Engine& engine_;
  Time started_;
  std::map<const Route*, Requests> requests_;
  std::map<std::string_view, std::uint64_t> ended_ = {
      {"aborted", 0}, {"committed", 0}, {"released", 0}, {"rolled-back", 0}};
};

}  // namespace interlock::server
