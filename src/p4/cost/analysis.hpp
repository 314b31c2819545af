#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/json.hpp"
#include "p4/cost/traffic.hpp"

namespace interlock::p4 {

// What is asked about a program, much as the options of `p4 cost` say it.
struct Question {
  std::string target{kDefaultTarget};
  std::string part = "all";            // Or the name of a stage.
  std::optional<std::string> traffic;  // A YAML profile, or a capture.
  std::optional<std::string> entries;  // For the capture.
  std::int64_t port = 0;               // Where the capture's packets enter.
  std::optional<std::string> cache_miss, line_rate, clock;
  std::optional<double> frame_bytes, budget;
  std::string judge = "auto";       // "worst", "mean", or by whether traffic is stated.
  std::string vary = "cache_miss";  // Or a constant of the target, or "BRANCH -> ARM".
  bool lenient = false;             // The profile may name branches that the program lacks.
  Path folder;                      // Where relative names of files start.
};

// The mean as one parameter goes from 0 to `range`, under one assumption about the rest.
struct Curve {
  std::string given;
  double range;
  std::function<double(double)> mean;
};

// A program's cost on a target under some traffic.
class Analysis {
 public:
  // `program` must outlive it. Throws `input` errors.
  Analysis(const Program& program, Question question);

  const Model& model() const { return model_; }
  const Traffic& traffic() const { return traffic_; }
  std::optional<double> budget() const { return budget_; }

  // best, worst, average, variance and, with a budget, the verdict.
  Json verdict() const;

  // The verdict and all else that docs/p4-cost.md lists.
  Json report() const;

  // Under the traffic as it is, and with the branch that matters most going wholly each way.
  std::vector<Curve> curves() const;

 private:
  void read_traffic();
  void replay(std::string_view capture);
  void settle_budget();
  double frame_bytes() const;
  Curve curve(std::string given, Conditions conditions) const;
  Json worst_path() const;
  void add_parts(Json& report) const;
  Json assumptions() const;

  Question question_;
  Design design_;
  Target target_;
  const Stage* only_;
  Graph graph_;
  Model model_;
  Traffic traffic_;
  std::optional<double> budget_;
};

// What changed from one report to another: the totals, and each stage and table that differs.
Json compare_reports(const Json& before, const Json& after);

// A number of cycles for a report: whole if it is, and without the noise of rounding.
Json figure(double value);

}  // namespace interlock::p4
