#include "cli/p4_text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/console.hpp"

namespace interlock::cli {
namespace {

using CostRows = std::vector<std::vector<std::string>>;

constexpr std::size_t kShortList = 10;

std::string cycles_text(const Json& value, bool sign = false) {
  const double rounded = std::round(value.get<double>() * 100) / 100;
  return fmt::format("{}{:.12g}", sign && rounded > 0 ? "+" : "", rounded + 0.0);
}

std::string verdict_text(const Json& report) {
  return fmt::format("{} by the {}", report["verdict"] == "over-budget" ? "OVER BUDGET" : "within budget",
                     report["judged_by"] == "worst" ? "worst case" : "average");
}

// A heading and its rows, of which only the first few are shown unless `all`.
std::string section(CostRows rows, bool all, std::string_view option) {
  if (rows.size() == 1) return "";
  const std::size_t hidden = all ? 0 : rows.size() - std::min(rows.size(), kShortList + 1);
  rows.resize(rows.size() - hidden);
  for (auto& row : rows) std::ranges::transform(row, row.begin(), printable);
  return "\n" + format_table(rows) + (hidden > 0 ? fmt::format("and {} more: see {}\n", hidden, option) : "");
}

std::string totals_text(const Json& report) {
  CostRows rows = {
      {"best", cycles_text(report["best"]) + " cycles"},
      {"worst", cycles_text(report["worst"]) + " cycles"},
      {"average", fmt::format("{} cycles, standard deviation {:.1f}", cycles_text(report["average"]),
                              std::sqrt(report["variance"].get<double>()))},
      {"formula", report["formula"]["average"]}};
  for (const auto& [symbol, meaning] : report["formula"]["symbols"].items())
    rows.push_back({"", printable(fmt::format("{}: {}", symbol, meaning.get<std::string>()))});
  if (report.contains("capture")) {
    rows.push_back(
        {"capture", fmt::format("{}, {} outside the bounds", count_of(report["capture"]["packets"], "packet"),
                                report["capture"]["outside_bounds"].dump())});
  }
  if (!report.contains("budget")) return format_table(rows);
  const std::string frame =
      report.contains("frame_bytes") ? fmt::format(" for {} bytes", cycles_text(report["frame_bytes"])) : "";
  rows.push_back(
      {"budget", fmt::format("{} cycles{}, which {:.4g}% of packets exceed", cycles_text(report["budget"]),
                             frame, 100 * report["share_over_budget"].get<double>())});
  for (const Json& crossing : report["crossings"]) {
    const std::string parameter = crossing["parameter"];
    const std::string where = !crossing["value"].is_null()
                                  ? fmt::format("at {} = {:.4g}", parameter, crossing["value"].get<double>())
                                  : fmt::format("none: {} budget at any {}",
                                                crossing["over_at_zero"] ? "over" : "within", parameter);
    rows.push_back(
        {"crossing", printable(fmt::format("{}, given {}", where, crossing["given"].get<std::string>()))});
  }
  rows.push_back({"verdict", verdict_text(report)});
  return format_table(rows);
}

std::string parts_text(Json parts, const std::string& heading, bool all) {
  if (heading == "TABLE")
    std::stable_sort(parts.begin(), parts.end(),
                     [](const Json& a, const Json& b) { return a["on_worst_path"] > b["on_worst_path"]; });
  CostRows rows = {{heading, "BEST", "WORST", "OF AVERAGE", "OF WORST PATH"}};
  for (const Json& part : parts)
    rows.push_back({part["name"], cycles_text(part["best"]), cycles_text(part["worst"]),
                    cycles_text(part["average"]), cycles_text(part["on_worst_path"])});
  return section(std::move(rows), all, "--tables");
}

std::string path_text(Json path, bool all) {
  const bool shortened = !all && path.size() > kShortList;
  if (shortened)
    std::stable_sort(path.begin(), path.end(),
                     [](const Json& a, const Json& b) { return a["cycles"] > b["cycles"]; });
  CostRows rows = {{shortened ? "DEAREST ON WORST PATH" : "WORST PATH", "CYCLES", ""}};
  for (const Json& line : path) {
    const std::string file = line["file"];
    rows.push_back({fmt::format("{}:{}", file.substr(file.rfind('/') + 1), line["line"].dump()),
                    cycles_text(line["cycles"]),
                    list_some(line["steps"].get<std::vector<std::string>>(), all ? 100 : 3)});
  }
  return section(std::move(rows), all, "--path");
}

std::string assumptions_text(const Json& assumed, bool all) {
  CostRows rows = {{"ASSUMED", ""}};
  if (assumed.contains("cache_miss")) rows.push_back({"cache_miss", assumed["cache_miss"].dump()});
  if (assumed.contains("frame_bytes")) rows.push_back({"frame_bytes", assumed["frame_bytes"].dump()});
  if (assumed["well_formed_packets"]) rows.push_back({"packets", "are well formed, for the average"});
  for (const Json& limit : assumed["limits"]) rows.push_back({"limit", limit});
  for (const Json& branch : assumed["branches"]) {
    std::vector<std::string> arms;
    for (const auto& [arm, probability] : branch["arms"].items()) {
      if (all || probability > 0) arms.push_back(fmt::format("{} {:.3g}", arm, probability.get<double>()));
    }
    rows.push_back({branch["at"], fmt::format("{} -> {}", branch["name"].get<std::string>(),
                                              list_some(arms, all ? arms.size() : 4))});
  }
  return section(std::move(rows), all, "--assumptions");
}

}  // namespace

std::string describe_cost(const Json& report, const CostDetail& detail) {
  return totals_text(report) + parts_text(report["stages"], "STAGE", true) +
         parts_text(report["tables"], "TABLE", detail.tables) + path_text(report["worst_path"], detail.path) +
         assumptions_text(report["assumed"], detail.assumptions);
}

std::string describe_cost_change(const Json& comparison) {
  CostRows rows = {{"", "BEST", "WORST", "AVERAGE", ""}};
  const auto add = [&](const std::string& name, const Json& costs, bool sign, const std::string& note) {
    rows.push_back({printable(name), cycles_text(costs["best"], sign), cycles_text(costs["worst"], sign),
                    cycles_text(costs["average"], sign), note});
  };
  for (const char* side : {"old", "new"})
    add(side, comparison[side], false,
        comparison[side].contains("verdict") ? verdict_text(comparison[side]) : "");
  add("change", comparison["change"], true, "");
  for (const std::string kind : {"stage", "table"}) {
    for (const Json& part : comparison[kind + "s"])
      add(fmt::format("  {} {}", kind, part["name"].get<std::string>()), part, true, part["status"]);
  }
  return format_table(rows);
}

std::string describe_packet_test(const Json& result) {
  std::string text;
  for (const Json& packet : result["packets"]) {
    std::vector<std::string> ports;
    for (const Json& output : packet["outputs"]) ports.push_back(output["port"].dump());
    text +=
        fmt::format("{}  line {}: port {} -> {}\n", packet["passed"] ? "ok  " : "FAIL", packet["line"].dump(),
                    packet["port"].dump(), ports.empty() ? "dropped" : list_some(ports, 16));
    for (const Json& failure : packet["failures"]) text += failure.get<std::string>() + "\n";
  }
  const auto passed =
      std::ranges::count_if(result["packets"], [](const Json& packet) { return packet["failures"].empty(); });
  return text + fmt::format("{} of {} passed\n", passed, count_of(result["packets"].size(), "packet"));
}

}  // namespace interlock::cli
