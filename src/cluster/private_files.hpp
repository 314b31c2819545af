#pragma once

#include <map>
#include <mutex>

#include "cluster/restart.hpp"
#include "store/sql.hpp"
#include "store/store.hpp"
#include "workspace/workspace.hpp"

// The files of .interlock/ that the store's records depend on: the passwords that imports found, and the YANG
// modules that devices gave. They are named from that folder.

namespace interlock::cluster {

inline constexpr std::string_view kSecretsFile = "secrets.json";

// As they are on this machine.
store::Files read_private_files(const workspace::Workspace& workspace);

// Also takes the team's key. Throws an `input` error for any other name.
void write_private_file(const workspace::Workspace& workspace, std::string_view name,
                        std::string_view content);

// Moves those of the named files that exist to a new folder in .interlock/, which it returns.
Path set_aside(const workspace::Workspace& workspace, const std::vector<std::string_view>& names);

// As they are in a team's store. Only the passwords are sealed, and need the key.
store::Files read_shared_files(store::Sql& sql, std::string_view key);

// Within a transaction.
void put_shared_files(store::Sql& sql, std::string_view key, const store::Files& files);

// Those of a lone workspace or of a team's store, with the key. Throws a `refused` error if that is needed
// and not here.
store::Files private_files_of(const workspace::Workspace& workspace, store::Sql& sql, bool of_team);

// Keeps this machine's files and the store's alike. Any thread may call it, each with its own connection.
class FileMirror {
 public:
  FileMirror(workspace::Workspace workspace, std::string key, Log log)
      : workspace_(std::move(workspace)), key_(std::move(key)), log_(std::move(log)) {}

  // Brings here what has changed in the store.
  void pull(store::Sql& sql);

  // Stores what has changed here. Only the leader has a say in the passwords. It is cheap if nothing has
  // changed.
  void push(store::Sql& sql, bool passwords_too);

 private:
  workspace::Workspace workspace_;
  std::string key_;
  Log log_;
  std::mutex mutex_;
  std::map<std::string, std::string> digests_;  // Of what both sides last had.
  std::vector<std::filesystem::file_time_type> pushed_at_;
};

}  // namespace interlock::cluster
