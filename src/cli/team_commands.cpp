// A team on PostgreSQL: its members, its workers, and the versions of its files.

#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/local_server.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"
#include "cluster/lease.hpp"
#include "cluster/versions.hpp"
#include "server/worker.hpp"

namespace interlock::cli {
namespace {

struct TeamOptions {
  std::optional<std::string> store;
  std::string region = ".*";
  std::optional<std::int64_t> version;
  std::optional<std::string> note;
  bool allow_removals = false;
};

std::string describe_team(const Json& team) {
  std::vector<std::vector<std::string>> rows = {{"ROLE", "HOST", "PROCESS", "SERVES"}};
  const Json leader = team.value("leader", Json());
  if (!leader.is_null())
    rows.push_back(
        {"leader", leader["host"], plain(leader["pid"]), leader.value("url", "its own workspace")});
  for (const Json& worker : team["workers"])
    rows.push_back({worker.contains("leaving") ? "leaving" : "worker", worker["host"], plain(worker["pid"]),
                    worker["region"]});
  return fmt::format("The store is {}, and version {} is in force.\n{}{}", plain(team["store"]),
                     plain(team["version"]), leader.is_null() ? "No server leads.\n" : "",
                     rows.size() > 1 ? format_table(rows) : "");
}

// A member asks the database, so that it gets an answer whether or not it leads.
int show_team(const Console& console) {
  const client::Address address = address_of(console);
  const bool is_member =
      console.server.empty() && address.workspace && cluster::membership_of(*address.workspace);
  print_answer(console,
               is_member ? to_text(cluster::report_team(*cluster::connect_to_store(*address.workspace)))
                         : connect(console).get_text("/team"),
               describe_team);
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
    return format_table(rows);
  });
  return kDone;
}

int publish_files(const TeamOptions& options, const Console& console) {
  client::Client client = connect(console);
  Json fields;
  if (options.version) {
    fields["version"] = *options.version;
  } else {
    fields["files"] = cluster::encode_files(cluster::files_to_publish(client.workspace()));
  }
  fields["allow_removals"] = options.allow_removals;
  if (options.note) fields["note"] = *options.note;
  const Json version = client.post("/versions", fields);
  console.result(version, [&] {
    if (!version["changed"])
      return fmt::format("Version {} has these files already.\n", plain(version["number"]));
    std::string text = fmt::format("Published version {}.\n", plain(version["number"]));
    for (const auto& kind : version["paths"].items()) {
      for (const Json& path : kind.value()) text += fmt::format("  {} {}\n", kind.key(), plain(path));
    }
    return text;
  });
  return kDone;
}

int check_out_files(const TeamOptions& options, const Console& console) {
  client::Client client = connect(console);
  const Json version =
      client.get(options.version ? fmt::format("/published?version={}", *options.version) : "/published");
  cluster::check_out(client.workspace(), cluster::decode_files(version.at("files")));
  const Json listing = client.get("/versions");
  for (const Json& listed : listing["versions"]) {
    if (listed["number"] == version["number"] &&
        cluster::has_unpublished_files(client.workspace(), plain(listed["digest"])))
      say("This workspace also has files that the version lacks, which `publish` would add.");
  }
  console.result({{"number", version["number"]}}, [&] {
    return fmt::format("This workspace has the {} of version {}.\n",
                       count_of(version["files"].size(), "file"), plain(version["number"]));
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
  console.result({{"pid", ::getpid()}}, [] { return ""; });
  return kDone;
}

}  // namespace

void add_team_commands(Command& root) {
  const auto options = std::make_shared<TeamOptions>();
  root.subcommand("team", "Show a team's leader and workers").example("interlock team").action(show_team);
  root.subcommand("worker", "Reach the devices of a region on a team's behalf, until stopped")
      .option("--store URL", &options->store, "The team's PostgreSQL database; needed only the first time")
      .option("--region PATTERN", &options->region, "The pattern of its devices (default: all)")
      .example(R"(interlock worker --store postgresql://interlock@db.example.com/network --region 'dc2\..*')")
      .action(options, work_for_team);
  root.subcommand("publish",
                  "Make this workspace's settings, functions, templates, drivers and rules the team's")
      .option("-m,--note", &options->note, "Why, as `versions` will show it")
      .option("--allow-removals", &options->allow_removals, "Even if it lacks files that are in force")
      .option("--to-version VERSION", &options->version, "Instead go back to the files of this version")
      .example("interlock publish -m 'Keep two spines in service'")
      .action(options, publish_files);
  root.subcommand("checkout", "Write a team's published files into this workspace")
      .option("VERSION", &options->version,
              "Their number, as `versions` lists it (default: the one in force)")
      .example("interlock checkout")
      .action(options, check_out_files);
  root.subcommand("versions", "List what has been published to a team")
      .example("interlock versions")
      .action(show_versions);
}

}  // namespace interlock::cli
