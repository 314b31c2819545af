// Upkeep of the store. These go to the database itself, so they work with a server or without one.

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/local_server.hpp"
#include "cluster/backup.hpp"
#include "cluster/home.hpp"
#include "cluster/private_files.hpp"
#include "cluster/versions.hpp"
#include "upkeep/check.hpp"
#include "upkeep/prune.hpp"

namespace interlock::cli {
namespace {

struct StoreOptions {
  std::string file;
  std::optional<std::string> store;
  bool replace = false;
  bool assume_ended = false;
  std::optional<double> days;
  bool dry_run = false;
};

Json census_as_json(const upkeep::Census& census) {
  return {{"devices", census.devices}, {"links", census.links}, {"tasks", census.tasks}};
}

std::string census_as_text(const upkeep::Census& census) {
  return fmt::format("{}, {} and {}", count_of(census.devices, "device"), count_of(census.links, "link"),
                     count_of(census.tasks, "task"));
}

// Messages name the file, and an address may hold a password.
Path backup_file(const StoreOptions& options) {
  if (options.file.find("://") != std::string::npos)
    reject("FILE is a backup's path, not an address; a database to restore to goes after --store");
  return options.file;
}

int move_store(const StoreOptions& options, const Console& console) {
  const workspace::Workspace workspace = local_workspace(console, "store move");
  const store::Address address(*options.store);
  const Descriptor lock = lock_workspace(workspace);
  const std::optional<upkeep::Census> moved = cluster::join_team(workspace, address);
  console.result({{"store", address.name()}, {"moved", moved ? census_as_json(*moved) : Json()}}, [&] {
    return moved ? fmt::format(
                       "Moved {} to {}.\nFrom now on, changes to the workspace's files count once `interlock "
                       "publish` has run.\n",
                       census_as_text(*moved), address.name())
                 : fmt::format("This workspace uses the store that is in {}.\n", address.name());
  });
  return kDone;
}

int back_up_store(const StoreOptions& options, const Console& console) {
  const upkeep::Census census =
      cluster::back_up(local_workspace(console, "store backup"), backup_file(options));
  console.result(census_as_json(census), [&] {
    return fmt::format("Wrote {} to {}. Keep it secret: it holds the imported passwords too.\n",
                       census_as_text(census), options.file);
  });
  return kDone;
}

int restore_store(const StoreOptions& options, const Console& console) {
  const workspace::Workspace workspace = local_workspace(console, "store restore");
  cluster::Restoration restoration = {
      .file = backup_file(options), .replace = options.replace, .assume_ended = options.assume_ended};
  if (options.store) restoration.address.emplace(*options.store);
  restoration.lock_workspace = [&] {
    auto server = options.replace ? client::Client::connect_if_running({workspace}) : std::nullopt;
    if (server) stop_and_wait(*server);
    return lock_workspace(workspace);
  };
  const cluster::Restored restored = cluster::restore(workspace, restoration);
  Json answer = census_as_json(restored.census);
  answer["store"] = restored.store;
  if (!restored.earlier.empty()) answer["replaced"] = restored.earlier.string();
  console.result(answer, [&] {
    return fmt::format(
        "Restored {} to {}, which this workspace uses.{}\nDevices may have changed since: `interlock device "
        "diff` shows how.\n",
        census_as_text(restored.census), restored.store,
        restored.earlier.empty() ? "" : " What was there is in " + restored.earlier.string());
  });
  return kDone;
}

int check_integrity(const Console& console) {
  const workspace::Workspace workspace = local_workspace(console, "store check");
  const auto sql = cluster::connect_to_store(workspace);
  const std::vector<std::string> faults = upkeep::check_store(*sql, [&] {
    store::Files files =
        cluster::private_files_of(workspace, *sql, cluster::membership_of(workspace).has_value());
    return files.emplace(cluster::kSecretsFile, "{}").first->second;
  });
  console.result({{"store", sql->name()}, {"sound", faults.empty()}, {"faults", faults}}, [&] {
    if (faults.empty()) return fmt::format("{} is sound.\n", sql->name());
    return fmt::format("{} has {}:\n  {}\n", sql->name(), count_of(faults.size(), "fault"),
                       fmt::join(faults, "\n  "));
  });
  return faults.empty() ? kDone : kNo;
}

int prune_history(const StoreOptions& options, const Console& console) {
  const workspace::Workspace workspace = local_workspace(console, "store prune");
  const auto sql = cluster::connect_to_store(workspace);
  cluster::Version version = {.settings = workspace.settings()};
  if (cluster::membership_of(workspace)) cluster::catch_up(workspace, *sql, version);
  if (!options.days && !version.settings.contains("history_days"))
    reject("say how much history stays, with --days or with `history_days` in interlock.yaml");
  const double days = options.days ? *options.days : version.settings["history_days"].get<double>();
  if (!(days >= 0) || days > 36500) reject("--days must be from 0 to 36500");
  const Time now = wall_time();
  const std::vector<std::int64_t> tasks = upkeep::spent_tasks(*sql, now - upkeep::in_days(days));
  if (!options.dry_run) upkeep::prune(*sql, tasks);
  console.result({{"tasks", tasks.size()}, {"dry_run", options.dry_run}}, [&] {
    return fmt::format("{} {}.\n", options.dry_run ? "Would remove" : "Removed",
                       count_of(tasks.size(), "finished task"));
  });
  return kDone;
}

}  // namespace

void add_store_commands(Command& root) {
  const auto options = std::make_shared<StoreOptions>();
  Command store = root.subcommand("store", "Back up, restore, check, prune or move the workspace's store");
  store.subcommand("backup", "Write the store to one file, also while it is being served")
      .required("FILE", &options->file, "It must not exist yet")
      .example("interlock store backup monday.db")
      .action(options, back_up_store);
  store.subcommand("restore", "Make the store what a backup holds")
      .required("FILE", &options->file, "The backup")
      .option("--store URL", &options->store, "Restore to this PostgreSQL database, and keep to it")
      .option("--replace", &options->replace,
              "Even if the store is in use. What it held is kept in .interlock/")
      .option("--assume-ended", &options->assume_ended, "Even if it has open tasks, or cannot be read")
      .example("interlock store restore monday.db")
      .action(options, restore_store);
  store.subcommand("check", "Read the whole store, and say what is wrong with it")
      .example("interlock store check")
      .action(check_integrity);
  store.subcommand("prune", "Remove old finished tasks that nothing needs")
      .option("--days DAYS", &options->days, "How much history stays (default: the setting history_days)")
      .option("--dry-run", &options->dry_run, "Only count them")
      .example("interlock store prune --days 400 --dry-run")
      .action(options, prune_history);
  store
      .subcommand("move",
                  "Move the store to an empty PostgreSQL database, or join the team that has one there")
      .required("URL", &options->store, "The database")
      .example("interlock store move postgresql://interlock@db.example.com/network")
      .action(options, move_store);
}

}  // namespace interlock::cli
