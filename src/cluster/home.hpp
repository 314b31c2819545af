#pragma once

#include <memory>
#include <optional>

#include "store/address.hpp"
#include "store/sql.hpp"
#include "upkeep/copy.hpp"
#include "workspace/workspace.hpp"

// Where a workspace's store is: in .interlock/store.db, or, once .interlock/team.json says so, in PostgreSQL.

namespace interlock::cluster {

struct Membership {
  store::Address address;
  std::string store_id;  // Tells the team's store from any other that may turn up at that address.
};

// Nothing for a lone workspace.
std::optional<Membership> membership_of(const workspace::Workspace& workspace);
void record_membership(const workspace::Workspace& workspace, const Membership& membership);

// Throws a `refused` error unless the database holds the team's store.
void require_own_store(store::Sql& sql, const Membership& membership);

// Waits for any other process that is moving or restoring a store to the database. Within a transaction.
void exclude_other_movers(store::Sql& sql);

// Makes the workspace a member of the team whose store is at `address`. If the database is empty, the
// workspace's store moves there, and what was moved is returned. Throws a `refused` error if both hold work.
// It may be repeated, also after a crash. The caller holds the workspace's lock.
std::optional<upkeep::Census> join_team(const workspace::Workspace& workspace, const store::Address& address);

// Where join_team() must still be called for, if anywhere, given the address that the user named.
std::optional<store::Address> address_to_join(const workspace::Workspace& workspace,
                                              const std::optional<store::Address>& named);

// Whether any workspace has moved its store there.
bool has_store(const store::Address& address);

// Whether the workspace is a member, and has no store.db left for join_team() to deal with.
bool has_joined(const workspace::Workspace& workspace);

// Whether its store.db has any record or open task.
bool has_own_work(const workspace::Workspace& workspace);

Path sqlite_file(const workspace::Workspace& workspace);
Path simulated_file(const workspace::Workspace& workspace);

// A connection to the store, wherever it is, for upkeep. A server may be running.
std::unique_ptr<store::Sql> connect_to_store(const workspace::Workspace& workspace);

}  // namespace interlock::cluster
