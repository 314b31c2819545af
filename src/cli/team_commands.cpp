// A team on PostgreSQL: its members, its workers, and the versions of its files.

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/local_server.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"
#include "cluster/versions.hpp"
#include "server/worker.hpp"

namespace interlock::cli {
namespace {

struct TeamOptions {
  std::optional<std::string> store;
  std::string region = ".*";
  std::optional<std::int64_t> version;
  std::optional<std::string> note;
};

std::string describe_team(const Json& team) {
  std::vector<std::vector<std::string>> rows = {{"ROLE", "HOST", "PROCESS", "SERVES"}};
  const Json& leader = team["leader"];
  rows.push_back({"leader", leader["host"], plain(leader["pid"]), leader.value("url", "its own workspace")});
  for (const Json& worker : team["workers"])
    rows.push_back({worker.contains("leaving") ? "leaving" : "worker", worker["host"], plain(worker["pid"]),
                    worker["region"]});
  return fmt::format("The store is {}, and version {} is in force.\n{}", plain(team["store"]),
                     plain(team["version"]), format_table(rows));
}

int show_team(const Console& console) {
  print_answer(console, connect(console).get_text("/team"), describe_team);
  return kDone;
}

int show_versions(const Console& console) {
  client::Client client = connect(console);
  const Json answer = client.get("/versions");
  const auto& checkout = client.address().workspace;
  if (checkout && cluster::has_unpublished_files(*checkout, answer["versions"].back().value("digest", "")))
    say("This workspace's files are not those of the last version.");
  console.result(answer, [&] {
    std::vector<std::vector<std::string>> rows = {{"VERSION", "PUBLISHED", "BY", "NOTE"}};
    for (const Json& version : answer["versions"])
      rows.push_back({plain(version["number"]), version["published"], version["author"], version["note"]});
    return printable(format_table(rows));
  });
  return kDone;
}

int publish_files(const TeamOptions& options, const Console& console) {
  client::Client client = connect(console);
  Json fields = options.version
                    ? Json({{"version", *options.version}})
                    : Json({{"files", cluster::encode_files(cluster::files_to_publish(client.workspace()))}});
  if (options.note) fields["note"] = *options.note;
  const Json version = client.post("/versions", fields);
  console.result(version, [&] {
    return version["changed"]
               ? fmt::format("Published version {}.\n", plain(version["number"]))
               : fmt::format("Version {} has these files already.\n", plain(version["number"]));
  });
  return kDone;
}

int work_for_team(const TeamOptions& options, const Console& console) {
  const workspace::Workspace workspace = local_workspace(console, "worker");
  const auto region = region::Region::from_pattern(options.region);
  std::optional<store::Address> named;
  if (options.store) named.emplace(*options.store);
  if (const auto address = cluster::address_to_join(workspace, named)) {
    if (!cluster::has_store(*address))
      reject("{} holds no store yet; start a server on it first", address->name());
    const Descriptor lock = cluster::has_joined(workspace) ? Descriptor() : lock_workspace(workspace);
    cluster::join_team(workspace, *address);
  }
  const std::optional<cluster::Membership> membership = cluster::membership_of(workspace);
  if (!membership) reject("a worker needs a team: name its database with --store");
  server::run_worker(workspace, *membership, region);
  return kDone;
}

}  // namespace

void add_team_commands(Command& root) {
  const auto options = std::make_shared<TeamOptions>();
  root.subcommand("team", "Show a team's leader and workers").example("interlock team").action(show_team);
  root.subcommand("worker", "Reach the devices of a region on a team's behalf, until stopped")
      .option("--store", &options->store, "The team's PostgreSQL database; needed only the first time")
      .option("--region", &options->region, "The pattern of its devices (default: all)")
      .example(R"(interlock worker --store postgresql://interlock@db.example.com/network --region 'dc2\..*')")
      .action(options, work_for_team);
  root.subcommand("publish",
                  "Make this workspace's settings, functions, templates, drivers and rules the team's")
      .option("-m,--note", &options->note, "Why")
      .option("--to-version", &options->version, "Instead go back to the files of this version")
      .example("interlock publish -m 'Keep two spines in service'")
      .action(options, publish_files);
  root.subcommand("versions", "List what has been published to a team")
      .example("interlock versions")
      .action(show_versions);
}

}  // namespace interlock::cli
