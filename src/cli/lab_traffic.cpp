#include "cli/lab_traffic.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "lab/traffic.hpp"

namespace interlock::cli {
namespace {

struct TrafficOptions {
  std::vector<std::string> ends;
  std::vector<std::string> watched;
  double seconds = 10;
  double interval = 1;
  double rate = 200;
  std::int64_t flows = 16;
  std::int64_t size = 200;
};

volatile std::sig_atomic_t traffic_stopped = 0;

lab::Traffic traffic_for(const TrafficOptions& options, const lab::Lab& lab) {
  const auto check = [](std::string_view name, double value, double least, double most) {
    if (!(value >= least && value <= most)) reject("{} must be between {} and {}", name, least, most);
  };
  check("--seconds", options.seconds, 0.01, 86400);
  check("--interval", options.interval, 0.01, 86400);
  check("--rate", options.rate, 1, 100000);
  check("--flows", static_cast<double>(options.flows), 1, 1024);
  check("--size", static_cast<double>(options.size), 4, 1472);
  if (options.ends.size() % 2 != 0) reject("name devices in pairs: a sender, then its receiver");
  lab::Traffic traffic = {.watched = options.watched,
                          .length = from_seconds(options.seconds),
                          .interval = from_seconds(options.interval),
                          .rate = options.rate,
                          .flows = static_cast<int>(options.flows),
                          .size = static_cast<int>(options.size)};
  for (std::size_t at = 0; at < options.ends.size(); at += 2)
    traffic.routes.push_back({options.ends[at], options.ends[at + 1]});
  if (traffic.routes.empty()) traffic.routes = lab::default_routes(lab.nodes());
  return traffic;
}

Json count_fields(const lab::Count& count) {
  return {{"sent", count.sent}, {"received", count.received}, {"lost", count.lost()}};
}

Json traffic_report(const lab::Traffic& traffic, const lab::Measurement& measured) {
  lab::Count total;
  Json pairs = Json::array();
  for (const lab::Count& count : measured.by_route) {
    const lab::Route& route = traffic.routes[pairs.size()];
    pairs.emplace_back(count_fields(count)).update({{"from", route.from}, {"to", route.to}});
    total = {total.sent + count.sent, total.received + count.received};
  }
  Json intervals = Json::array();
  const double seconds = to_seconds(traffic.interval);
  for (const lab::Count& count : measured.by_interval) {
    const std::size_t number = intervals.size();
    Json& row = intervals.emplace_back(count_fields(count));
    row["time_s"] = to_seconds(traffic.interval * number);
    row["mbit_s"] = static_cast<double>(count.received) * traffic.size * 8 / seconds / 1e6;
    for (std::size_t at = 0; at < traffic.watched.size(); ++at)
      row["forwarded"][traffic.watched[at]] = measured.forwarded[number][at];
  }
  Json report = count_fields(total);
  report.update({{"pairs", std::move(pairs)}, {"intervals", std::move(intervals)}});
  return report;
}

std::string traffic_text(const lab::Traffic& traffic, const Json& report) {
  std::vector<std::vector<std::string>> rows = {{"SECOND", "SENT", "LOST", "MBIT/S"}};
  for (const std::string& device : traffic.watched) rows[0].push_back("VIA " + printable(device));
  for (const Json& row : report["intervals"]) {
    rows.push_back({to_text(row["time_s"]), to_text(row["sent"]), to_text(row["lost"]),
                    fmt::format("{:.2f}", row["mbit_s"].get<double>())});
    for (const std::string& device : traffic.watched)
      rows.back().push_back(to_text(row["forwarded"][device]));
  }
  std::string text = format_table(rows);
  for (const Json& pair : report["pairs"]) {
    if (pair["lost"] == 0) continue;
    text += printable(fmt::format("{} to {} lost {}", pair["from"].get<std::string>(),
                                  pair["to"].get<std::string>(), to_text(pair["lost"]))) +
            "\n";
  }
  return text +
         fmt::format("{} sent, {} lost\n", count_of(report["sent"], "packet"), to_text(report["lost"]));
}

int lab_traffic(const TrafficOptions& options, const Console& console) {
  const lab::Lab lab = lab_of(console);
  const lab::Traffic traffic = traffic_for(options, lab);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { traffic_stopped = 1; });
  const auto announce = [&] {
    say(fmt::format("Sending between {}; Ctrl-C ends it early.", count_of(traffic.routes.size(), "pair")));
  };
  const Json report = traffic_report(traffic, lab::measure(lab, traffic, traffic_stopped, announce));
  console.result(report, [&] { return traffic_text(traffic, report); });
  return kDone;
}

}  // namespace

void add_lab_traffic_command(Command& lab) {
  const auto options = std::make_shared<TrafficOptions>();
  lab.subcommand("traffic", "Send UDP across the lab, and measure its rate and loss over time")
      .option("DEVICES", &options->ends,
              "Senders and receivers, in pairs (default: each host to a distant one)")
      .option("--seconds SECONDS", &options->seconds, "How long to send (default: 10)")
      .option("--rate", &options->rate, "Packets a second for each pair (default: 200)")
      .option("--flows", &options->flows, "Source ports for each pair, for ECMP to spread (default: 16)")
      .option("--size BYTES", &options->size, "Bytes of payload (default: 200)")
      .option("--interval SECONDS", &options->interval, "Seconds to a row of the report (default: 1)")
      .option("--watch DEVICE", &options->watched, "Also count the packets that this router forwards")
      .example("interlock lab traffic host1 host9 --seconds 30 --watch agg1")
      .action(options, lab_traffic);
}

}  // namespace interlock::cli
