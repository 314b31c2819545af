#include "base/error.hpp"
#include "cli/commands.hpp"
#include "planner/report.hpp"
#include "sfp/parser.hpp"

namespace interlock::cli {
namespace {

struct PlanOptions {
  std::string file;
  planner::Options solving;
};

int solve_task(const PlanOptions& options, const Console& console) {
  sfp::Program program;
  sfp::parse_file(program, options.file);
  const sfp::Model model(program);
  const planner::Plan plan = planner::solve(model, options.solving);
  print(console.json ? to_json(model, plan) + "\n" : to_text(model, plan));
  return plan.status == planner::Plan::Status::solved ? kDone : kNo;
}

}  // namespace

void add_plan_commands(Command& root) {
  const auto options = std::make_shared<PlanOptions>();
  Command plan = root.subcommand("plan", "Find a safe order of steps from a goal");
  plan.subcommand("solve", "Print a workflow that reaches the goal and keeps the constraints")
      .required("TASK", &options->file, "An SFp file")
      .option("--time-limit", &options->solving.time_limit,
              "Seconds before the answer is `unknown` (default 60)")
      .option("--recover", &options->solving.recover, "Allow a start that breaks constraints, and mend them")
      .action(options, solve_task);
}

}  // namespace interlock::cli
