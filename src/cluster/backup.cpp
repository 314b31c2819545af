#include "cluster/backup.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cluster/home.hpp"
#include "cluster/private_files.hpp"
#include "cluster/team_key.hpp"
#include "cluster/versions.hpp"
#include "store/database.hpp"
#include "store/postgres.hpp"
#include "store/schema.hpp"
#include "store/sqlite_store.hpp"

namespace interlock::cluster {
namespace {

using store::Sql;
using workspace::Workspace;

// A file that is being made, beside the name that it will have.
class DraftFile {
 public:
  explicit DraftFile(const Path& goal) : path(fmt::format("{}.{}.tmp", goal.string(), ::getpid())) {
    write_file(path, "", Privacy::owner_only);
  }
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile() { ::unlink(path.c_str()); }

  void become(const Path& goal) const {
    std::filesystem::rename(path, goal);
    ::fsync(Descriptor(::open(std::filesystem::absolute(goal).parent_path().c_str(), O_RDONLY | O_CLOEXEC))
                .get());
  }

  const Path path;
};

upkeep::Census write_backup(const Workspace& workspace, Sql& sql, bool of_team, const Path& file) {
  const DraftFile draft(file);
  upkeep::Census census;
  {
    store::Database backup(draft.path);
    backup.run_script("PRAGMA journal_mode = MEMORY");
    backup.migrate(store::migrations());
    const auto fill = [&] {
      census = upkeep::copy_store(sql, backup);
      if (!of_team && std::filesystem::exists(simulated_file(workspace)))
        upkeep::copy_table(*store::open_simulated(simulated_file(workspace)), backup, store::kSimulated);
      // Read after the snapshot began, so they hold all that its records refer to.
      for (const auto& [name, content] : private_files_of(workspace, sql, of_team))
        backup.put(store::kFiles, store::Values{name, "", content});
      store::set_fact(backup, "backup", sql.name());
      store::set_fact(backup, "id", store::fact(sql, "id"));
    };
    sql.snapshot([&] { backup.transact(fill); });
  }
  draft.become(file);
  return census;
}

// Opens a copy, since opening a database can change it.
std::unique_ptr<Sql> open_backup(const Path& file, const Path& copy) {
  if (std::filesystem::is_directory(file)) reject("{} is a folder, and a backup is one file", file.string());
  std::error_code error;
  std::filesystem::copy_file(file, copy, std::filesystem::copy_options::overwrite_existing, error);
  if (error) reject("{}: {}", file.string(), error.message());
  std::filesystem::permissions(copy,
                               std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  try {
    std::unique_ptr<Sql> backup = store::open_sqlite(copy);
    if (store::fact(*backup, "backup").empty()) reject("`interlock store backup` did not write it");
    if (const auto faults = backup->damage(); !faults.empty()) reject("{}", faults.front());
    return backup;
  } catch (const Error& fault) {
    std::string_view cause = fault.what();
    if (cause.starts_with(copy.native())) cause.remove_prefix(cause.find(' ', copy.native().size()) + 1);
    reject("{} cannot be restored: {}", file.string(), cause);
  }
}

store::Files files_in_backup(Sql& backup) {
  store::Files files;
  backup.query("SELECT name, content FROM files", {},
               [&](store::Row row) { files.emplace(row[0].text, row[1].text); });
  return files;
}

[[noreturn]] void refuse_to_replace(std::string_view store) {
  fail(Error::Kind::refused, "{} is in use; --replace puts the backup in its place, and keeps a copy of it",
       store);
}

// The restored store would know nothing of what they are doing to devices.
void require_no_open_tasks(Sql& sql) {
  std::vector<std::int64_t> ids;
  sql.query("SELECT id FROM tasks WHERE open = 1", {},
            [&](store::Row row) { ids.push_back(row[0].integer); });
  if (ids.empty()) return;
  fail(Error::Kind::refused,
       "the store has open tasks ({}), whose locks and rollbacks would be forgotten; end them, or give "
       "--assume-ended once you have seen that none is still working on a device",
       list_some(ids));
}

// Otherwise a drill on another database would take this workspace out of its team.
void require_store_gone(const Membership& membership, bool replace) {
  bool is_there = false;
  try {
    store::Postgres old(membership.address, {});
    require_own_store(old, membership);
    is_there = true;
  } catch (const Error&) {
    if (replace) return;
  }
  fail(Error::Kind::refused, "this workspace's team has its store in {}; {}", membership.address.name(),
       is_there ? "restore to another database from a new workspace"
                : "if that is lost for good, give --replace");
}

Path restore_alone(const Workspace& workspace, std::unique_ptr<Sql> backup, const DraftFile& copy,
                   const Restoration& restoration) {
  if (!restoration.replace && has_own_work(workspace)) refuse_to_replace("the workspace's store");
  const auto require_quiet = [&] {
    if (!restoration.assume_ended && std::filesystem::exists(sqlite_file(workspace)))
      require_no_open_tasks(*connect_to_store(workspace));
  };
  require_quiet();
  // A lone server reads the workspace's files, so a team's must be there.
  if (const std::int64_t newest = backup->integer("SELECT max(number) FROM versions"); newest > 0)
    check_out(workspace, files_of_version(*backup, newest));
  const store::Files files = files_in_backup(*backup);
  const DraftFile simulated(simulated_file(workspace));
  {
    const auto devices = store::open_sqlite(simulated.path);
    devices->transact([&] { upkeep::copy_table(*backup, *devices, store::kSimulated); });
  }
  for (const char* table : {"files", "facts", "simulated", "versions"})
    backup->query(fmt::format("DELETE FROM {}", table));
  backup.reset();

  const Descriptor lock = restoration.lock_workspace();
  require_quiet();
  Path earlier = set_aside(workspace, {"store.db", "store.db-wal", "store.db-shm", "simulated.db",
                                       "simulated.db-wal", "simulated.db-shm", kKeyFile, kSecretsFile});
  copy.become(sqlite_file(workspace));
  simulated.become(simulated_file(workspace));
  for (const auto& [name, content] : files) write_private_file(workspace, name, content);
  return earlier;
}

Path restore_to_team(const Workspace& workspace, Sql& backup, const store::Address& address,
                     const Restoration& restoration) {
  const std::optional<Membership> membership = membership_of(workspace);
  const bool moves = membership && membership->address.name() != address.name();
  if (moves) require_store_gone(*membership, restoration.replace);
  const Descriptor lock = has_joined(workspace) && !moves ? Descriptor() : restoration.lock_workspace();
  if (!membership && has_own_work(workspace))
    fail(Error::Kind::refused, "this workspace has a store of its own; restore to PostgreSQL from a new one");
  store::Postgres team(address, {});
  team.migrate(store::migrations());
  store::Files files = files_in_backup(backup);
  const auto key = files.extract(std::string(kKeyFile));
  const auto adopt_key = [&] {
    if (!key || key.mapped() == held_key(workspace, team)) return;
    set_aside(workspace, {kKeyFile});
    write_private_file(workspace, kKeyFile, key.mapped());
  };
  Path earlier;
  team.transact([&] {
    exclude_other_movers(team);
    if (!restoration.replace && upkeep::holds_work(team)) refuse_to_replace(team.name());
    // The rows stay, so that whoever is next waits for their holders' time to run out.
    team.query("UPDATE leases SET epoch = nextval('epochs'), holder = ''");
    team.query("LOCK TABLE leases IN EXCLUSIVE MODE");
    if (!restoration.assume_ended) require_no_open_tasks(team);
    if (upkeep::holds_work(team)) {
      earlier = workspace.state_folder() / fmt::format("replaced-{}.db", to_hex(random_bytes(4)));
      if (!held_key(workspace, team)) adopt_key();  // The backup may be all that is left of it.
      store::Postgres reader(address, {});
      write_backup(workspace, reader, true, earlier);
    }
    upkeep::copy_store(backup, team);
    ensure_published(workspace, team);
    adopt_key();
    team.query("DELETE FROM files");
    put_shared_files(team, found_key(workspace, team), files);
    // The team's other members go on to recognise the store, also in a new database.
    std::string id = store::fact(team, "id");
    if (id.empty()) id = membership ? membership->store_id : store::fact(backup, "id");
    if (id.empty()) id = to_hex(random_bytes(32));
    store::set_fact(team, "id", id);
    store::set_fact(team, "moved", "");
    record_membership(workspace, {address, id});
  });
  join_team(workspace, address);
  return earlier;
}

}  // namespace

upkeep::Census back_up(const Workspace& workspace, const Path& file) {
  if (std::filesystem::exists(file)) reject("{} exists already", file.string());
  if (!std::filesystem::is_directory(std::filesystem::absolute(file).parent_path()))
    reject("cannot write {}: its folder does not exist", file.string());
  return write_backup(workspace, *connect_to_store(workspace), membership_of(workspace).has_value(), file);
}

Restored restore(const Workspace& workspace, const Restoration& restoration) {
  const DraftFile copy(sqlite_file(workspace));
  std::unique_ptr<Sql> backup = open_backup(restoration.file, copy.path);
  const upkeep::Census census = upkeep::take_census(*backup);
  std::optional<store::Address> address = restoration.address;
  if (const auto membership = membership_of(workspace); membership && !address) address = membership->address;
  return {census, address ? address->name() : sqlite_file(workspace).string(),
          address ? restore_to_team(workspace, *backup, *address, restoration)
                  : restore_alone(workspace, std::move(backup), copy, restoration)};
}

}  // namespace interlock::cluster
