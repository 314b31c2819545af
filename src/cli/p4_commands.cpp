#include <nlohmann/json.hpp>

#include "base/chart.hpp"
#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/p4_text.hpp"
#include "p4/cost/analysis.hpp"
#include "p4/cost/formula.hpp"
#include "p4/run/stf.hpp"
#include "p4switch/lab_switch.hpp"

namespace interlock::cli {
namespace {

struct P4Options {
  p4::Input input(const std::string& path) const { return {path, include_folders, definitions}; }

  std::string file, other_file;
  std::vector<std::string> include_folders, definitions;
  p4::Question question;
  CostDetail detail;
  p4switch::Wiring wiring;
  std::optional<std::string> plot, formula;
};

int check_p4(const P4Options& options, const Console& console) {
  try {
    const p4::Program program(options.input(options.file));
    if (program.main != nullptr) const p4::Design design(program);
    console.result({{"valid", true}, {"diagnostics", Json::array()}},
                   [&] { return options.file + ": no errors\n"; });
    return kDone;
  } catch (const Error& error) {
    if (!console.json || error.kind() != Error::Kind::input) throw;
    const auto [file, line, column, message] = p4::diagnostic_in(error.what());
    const Json diagnostic = {{"file", file}, {"line", line}, {"column", column}, {"message", message}};
    say(fmt::format("interlock: {}", error.what()));
    console.result({{"valid", false},
                    {"diagnostics", Json::array({diagnostic})},
                    {"error", {{"kind", "input"}, {"message", error.what()}}}},
                   {});
    return kBadInput;
  }
}

std::string cost_plot(const p4::Analysis& analysis, const P4Options& options) {
  constexpr int kPoints = 270;
  const std::vector<p4::Curve> curves = analysis.curves();
  const double range = std::ranges::max(curves, {}, &p4::Curve::range).range;
  Chart chart{
      "Cost of " + Path(options.file).filename().string(), {options.question.vary}, {"cycles a packet"}};
  const auto add = [&](const std::string& label, const char* colour, bool dashed,
                       const std::function<double(double)>& cycles) {
    auto& line = chart.lines.emplace_back(Chart::Line{label, colour, dashed});
    for (int i = 0; i <= kPoints; ++i)
      line.points.push_back({range * i / kPoints, cycles(range * i / kPoints)});
  };
  const p4::Model& model = analysis.model();
  add("worst", "#555", true, [&](double) { return model.worst(model.graph().root); });
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const std::string& given = curves[i].given;
    add(i == 0 ? "average" : given.substr(given.rfind("->"), 18),
        std::array{"#0072b2", "#e69f00", "#009e73"}.at(i), false, curves[i].mean);
    if (i == 1) chart.title += ", by " + given.substr(0, std::min<std::size_t>(given.rfind(" ->"), 40));
  }
  if (analysis.budget()) add("budget", "#d55e00", true, [&](double) { return *analysis.budget(); });
  add("best", "#999", true, [&](double) { return model.best(model.graph().root); });
  return to_svg(chart);
}

void check_question(const p4::Question& question) {
  if ((question.frame_bytes || question.clock) && !question.line_rate)
    reject("--frame-size and --clock go with --line-rate");
}

int cost_p4(const P4Options& options, const Console& console) {
  check_question(options.question);
  const p4::Program program(options.input(options.file));
  const p4::Analysis analysis(program, options.question);
  const Json report = analysis.report();
  if (options.plot) write_file(*options.plot, cost_plot(analysis, options));
  if (options.formula) write_file(*options.formula, full_formula(analysis.model(), analysis.traffic()));
  console.result(report, [&] { return describe_cost(report, options.detail); });
  return report.value("verdict", "") == "over-budget" ? kNo : kDone;
}

int diff_p4(const P4Options& options, const Console& console) {
  check_question(options.question);
  const auto report_on = [&](const std::string& file, bool lenient) {
    p4::Question question = options.question;
    question.lenient = lenient;
    return p4::Analysis(p4::Program(options.input(file)), question).report();
  };
  const Json before = report_on(options.other_file, true);
  const Json comparison = p4::compare_reports(before, report_on(options.file, false));
  console.result(comparison, [&] { return describe_cost_change(comparison); });
  return comparison["new"].value("verdict", "") == "over-budget" ? kNo : kDone;
}

int test_p4(const P4Options& options, const Console& console) {
  const p4::Program program(options.input(options.file));
  const p4::Design design(program);
  p4::Observer nobody;
  const auto target = p4::Switch::make(design, nobody);
  Json result = run_stf(*target, read_file(options.other_file), options.other_file,
                        [&](const p4::Packet& packet) { return target->process(packet); });
  result["counters"] = target->counters();
  console.result(result, [&] { return describe_packet_test(result); });
  return result["passed"] ? kDone : kNo;
}

int run_p4_switch(const P4Options& options, const Console& console) {
  p4switch::Image image;
  if (!options.file.empty()) image = {options.file, preprocess(options.input(options.file))};
  if (const auto& entries = options.question.entries) {
    if (options.file.empty()) reject("--entries needs a program");
    image.entries_name = *entries;
    image.entries = read_file(*entries);
  }
  const Json totals = p4switch::run_switch(options.wiring, image, say);
  console.result(totals, [&] {
    return fmt::format("received {}, sent {}\n", totals["received"].dump(), totals["sent"].dump());
  });
  return kDone;
}

Command& with_preprocessor(Command& command, P4Options& options) {
  return command.option("-I,--include DIR", &options.include_folders, "Look for included files here first")
      .option("-D,--define MACRO", &options.definitions, "Define a macro: NAME or NAME=VALUE");
}

Command& with_question(Command& command, P4Options& options) {
  p4::Question& question = options.question;
  return with_preprocessor(command, options)
      .option("--target TARGET", &question.target, "paper (the default), paper-words, dpdk, or a YAML file")
      .option("--part STAGE", &question.part, "Cost one stage, such as parser or ingress")
      .option("--traffic FILE", &question.traffic, "A YAML profile of probabilities, or a pcap file to run")
      .option("--entries FILE", &question.entries, "Table entries for running the pcap file")
      .option("--port", &question.port, "The port on which its packets arrive (default: 0)")
      .option("--cache-miss SHARE", &question.cache_miss, "The probability that an access misses the cache")
      .option("--line-rate SPEED", &question.line_rate, "Judge against this rate, such as 10G")
      .option("--frame-size BYTES", &question.frame_bytes,
              "Bytes to a frame at that rate (default: the traffic's, else 64)")
      .option("--clock FREQUENCY", &question.clock, "In place of the target's clock, such as 3GHz")
      .option("--budget CYCLES", &question.budget, "Judge against this many cycles")
      .choice("--by", &question.judge, {"worst", "mean"},
              "What is judged (default: mean with --traffic, else worst)");
}

}  // namespace

void add_p4_commands(Command& root) {
  Command p4 = root.subcommand("p4", "Check, cost, test and run P4 programs");
  const auto options = std::make_shared<P4Options>();
  with_preprocessor(p4.subcommand("check", "Parse and type-check a P4-16 program")
                        .required("FILE", &options->file, "The program"),
                    *options)
      .example("interlock p4 check router.p4 -D WITH_IPV6")
      .action(options, check_p4);
  with_question(p4.subcommand("cost", "Tell what a packet costs, and whether the program holds line rate")
                    .required("FILE", &options->file, "The program"),
                *options)
      .option("--vary PARAMETER", &options->question.vary,
              "For crossings and the plot: cache_miss (the default), a constant, or 'BRANCH -> ARM'")
      .option("--plot FILE", &options->plot, "Draw the average against that parameter in this SVG file")
      .option("--formula FILE", &options->formula, "Write the whole symbolic formula to this file")
      .option("--path", &options->detail.path, "Show the whole worst path")
      .option("--tables", &options->detail.tables, "Show all tables")
      .option("--assumptions", &options->detail.assumptions, "Show all assumed probabilities")
      .example("interlock p4 cost router.p4 --line-rate 10G --traffic traffic.yaml")
      .action(options, cost_p4);
  with_question(p4.subcommand("diff", "Tell how the cost differs between two versions")
                    .required("OLD", &options->other_file, "The program as it was")
                    .required("NEW", &options->file, "The program as it is"),
                *options)
      .example("interlock p4 diff wire.p4 filter.p4 --line-rate 10G")
      .action(options, diff_p4);
  with_preprocessor(p4.subcommand("test", "Run an STF test on the interpreter")
                        .required("FILE", &options->file, "The program")
                        .required("TEST", &options->other_file, "Entries, packets and expectations"),
                    *options)
      .example("interlock p4 test router.p4 router.stf")
      .action(options, test_p4);
  with_preprocessor(
      p4.subcommand("switch", "Run the interpreter as a switch on network interfaces, until interrupted")
          .option("FILE", &options->file, "The first program; with none, it drops all packets"),
      *options)
      .option("--entries FILE", &options->question.entries, "Its table entries")
      .option("--port N=INTERFACE", &options->wiring.ports, "A port of the switch; may be repeated")
      .option("--inline INTERFACE", &options->wiring.inline_interfaces,
              "Stand between this interface and the host, as ports 0 and 1, then 2 and 3...")
      .option("--socket PATH", &options->wiring.socket,
              "Take upgrades on this Unix socket, which a device's p4_socket names")
      .example("interlock p4 switch router.p4 --entries router.stf --port 1=eth1 --port 2=eth2")
      .action(options, run_p4_switch);
}

}  // namespace interlock::cli
