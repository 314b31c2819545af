#include "cluster/home.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/published.hpp"
#include "cluster/private_files.hpp"
#include "cluster/team_key.hpp"
#include "cluster/versions.hpp"
#include "store/postgres.hpp"
#include "store/schema.hpp"
#include "store/sqlite_store.hpp"

namespace interlock::cluster {
namespace {

using workspace::Workspace;

std::string id_of_store(store::Sql& sql) {
  return sql.format(store::migrations()) == 0 ? "" : store::fact(sql, "id");
}

// Every change to a store makes a task or changes an open one.
std::string fingerprint_of(store::Sql& sql) {
  std::string summaries;
  sql.query("SELECT summary FROM tasks WHERE open = 1 OR id = (SELECT max(id) FROM tasks) ORDER BY id", {},
            [&](store::Row row) { summaries += row[0].text; });
  return hex_digest(summaries);
}

// A store that nobody serves, and in which nobody has done anything, may give way to another.
bool is_blank(store::Sql& sql) {
  return sql.integer(
             "SELECT count(*) WHERE NOT EXISTS (SELECT FROM tasks) AND NOT EXISTS (SELECT FROM leases"
             " WHERE name = 'leader') AND NOT EXISTS (SELECT FROM versions WHERE number > 1)") > 0;
}

// As when a standby was first given the wrong database.
bool was_never_used(const Membership& membership) {
  try {
    store::Postgres sql(membership.address, {});
    return id_of_store(sql) == membership.store_id && sql.integer("SELECT max(id) FROM tasks") == 0;
  } catch (const Error&) {
    return false;
  }
}

// The membership is recorded before the copy is committed, so that no crash lets store.db be written again.
upkeep::Census move_store(const Workspace& workspace, store::Sql& own, store::Sql& team,
                          const store::Address& address) {
  const upkeep::Census moved = upkeep::copy_store(own, team);
  upkeep::copy_table(*store::open_simulated(simulated_file(workspace)), team, store::kSimulated);
  team.query("DELETE FROM files");
  put_shared_files(team, found_key(workspace, team), read_private_files(workspace));
  team.query("DELETE FROM versions");
  ensure_published(workspace, team);
  const Membership membership = {address, to_hex(random_bytes(32))};
  store::set_fact(team, "id", membership.store_id);
  store::set_fact(team, "moved", fingerprint_of(own));
  team.query("ANALYZE devices, tasks, journal, mentions");
  record_membership(workspace, membership);
  return moved;
}

}  // namespace

Path sqlite_file(const Workspace& workspace) { return workspace.state_folder() / "store.db"; }
Path simulated_file(const Workspace& workspace) { return workspace.state_folder() / "simulated.db"; }

std::optional<Membership> membership_of(const Workspace& workspace) {
  const Path file = membership_file(workspace.root());
  if (!std::filesystem::exists(file)) return std::nullopt;
  // The parser's message could quote the password.
  Json fields = Json::parse(read_file(file), nullptr, false);
  if (!fields.is_object() || !fields["store"].is_string() || !fields["id"].is_string())
    reject(R"({} is damaged: it should be a JSON object with "store" and "id")", file.string());
  return Membership{store::Address(fields["store"]), fields["id"]};
}

void record_membership(const Workspace& workspace, const Membership& membership) {
  write_file(membership_file(workspace.root()),
             to_text({{"store", membership.address.url()}, {"id", membership.store_id}}) + "\n",
             Privacy::owner_only);
}

bool has_joined(const Workspace& workspace) {
  return std::filesystem::exists(membership_file(workspace.root())) &&
         !std::filesystem::exists(sqlite_file(workspace));
}

bool has_own_work(const Workspace& workspace) {
  const Path file = sqlite_file(workspace);
  return std::filesystem::exists(file) && upkeep::holds_work(*store::open_sqlite(file));
}

void require_own_store(store::Sql& sql, const Membership& membership) {
  const std::string id = id_of_store(sql);
  if (id == membership.store_id) return;
  fail(Error::Kind::refused,
       "{} {}, not the one that this workspace joined; name the right database with --store, bring the store "
       "back with `interlock store restore`, or delete .interlock/team.json to leave the team",
       sql.name(), id.empty() ? "holds no store" : "holds another store");
}

std::optional<store::Address> address_to_join(const Workspace& workspace,
                                              const std::optional<store::Address>& named) {
  const std::optional<Membership> membership = membership_of(workspace);
  if (!membership || (named && named->url() != membership->address.url())) return named;
  return has_joined(workspace) ? std::nullopt : std::optional(membership->address);
}

bool has_store(const store::Address& address) {
  store::Postgres sql(address, {});
  return !id_of_store(sql).empty();
}

void exclude_other_movers(store::Sql& sql) {
  sql.query("SELECT pg_advisory_xact_lock(hashtext('interlock move'))");
}

std::optional<upkeep::Census> join_team(const Workspace& workspace, const store::Address& address) {
  store::Postgres team(address, {});
  const std::optional<Membership> earlier = membership_of(workspace);
  if (has_joined(workspace)) {
    Membership next = {address, earlier->store_id};
    if (const std::string id = id_of_store(team);
        !id.empty() && id != next.store_id && was_never_used(*earlier))
      next.store_id = id;
    require_own_store(team, next);
    record_membership(workspace, next);
    return std::nullopt;
  }
  // An older format is left for the next leader to migrate.
  if (team.format(store::migrations()) == 0) team.migrate(store::migrations());
  std::optional<upkeep::Census> moved;
  std::string id;
  team.transact([&] {
    exclude_other_movers(team);
    id = store::fact(team, "id");
    if (earlier && earlier->store_id == id) return;
    const auto own = store::open_sqlite(sqlite_file(workspace));
    // A copy of the workspace that moved has nothing that the team lacks.
    const bool brings_work = upkeep::holds_work(*own) && fingerprint_of(*own) != store::fact(team, "moved");
    if (id.empty() || (brings_work && is_blank(team))) {
      moved = move_store(workspace, *own, team, address);
    } else if (brings_work) {
      fail(Error::Kind::refused,
           "{} is a team's store already, and this workspace has one of its own, with devices, tokens or "
           "open tasks; name an empty database, or join from a new workspace",
           team.name());
    }
  });
  if (!moved) record_membership(workspace, {address, id});
  if (!moved && !earlier && !held_key(workspace, team)) set_aside(workspace, {kKeyFile, kSecretsFile});
  set_aside(workspace, {"store.db-wal", "store.db-shm", "store.db", "simulated.db-wal", "simulated.db-shm",
                        "simulated.db"});
  return moved;
}

std::unique_ptr<store::Sql> connect_to_store(const Workspace& workspace) {
  const std::optional<Membership> membership = membership_of(workspace);
  if (!membership && !std::filesystem::exists(sqlite_file(workspace)))
    fail(Error::Kind::not_found, "{} has no store; use a workspace in which a server has run",
         workspace.root().string());
  if (!membership) return store::open_sqlite(sqlite_file(workspace));
  auto sql = std::make_unique<store::Postgres>(membership->address, store::Postgres::Options{});
  require_own_store(*sql, *membership);
  return sql;
}

}  // namespace interlock::cluster
