#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "device/library.hpp"
#include "store/sql.hpp"
#include "store/store.hpp"
#include "workspace/workspace.hpp"

// A team works from the version of the workspace's files that was published last, so that all its servers and
// workers agree: interlock.yaml, functions/, templates/, drivers/, yang/, and rules/ with what they include.

namespace interlock::cluster {

// A version as one machine uses it.
struct Version {
  std::int64_t number = 0;
  std::string digest;
  Path folder;    // Where its files are laid out.
  Json settings;  // With this machine's own where they are about the machine.
  std::shared_ptr<const device::Library> library;
};

// What publishing from a checkout would publish.
store::Files files_to_publish(const workspace::Workspace& checkout);

// False for a workspace that has only its settings, as a new member does.
bool has_unpublished_files(const workspace::Workspace& checkout, std::string_view published_digest);

// Writes the files into the workspace. Throws a `refused` error, and writes none, if that would lose an edit.
void check_out(const workspace::Workspace& workspace, const store::Files& files);

// {"added", "changed", "removed"}: lists of paths.
Json compare_files(const store::Files& before, const store::Files& after);

// As the API carries them: content in hexadecimal, by path.
Json encode_files(const store::Files& files);
store::Files decode_files(const Json& encoded);

// Lays the files out in .interlock/versions/. Throws an `input` error that names the first that is faulty.
Version unpack_version(const workspace::Workspace& workspace, const store::Files& files);

// Makes the files the newest version. Within a transaction.
void put_version(store::Sql& sql, const store::Files& files, std::string_view author, std::string_view note);

// Publishes the workspace's own files, if nothing was ever published. Within a transaction.
void ensure_published(const workspace::Workspace& workspace, store::Sql& sql);

// Throws a `not_found` error if there is no such version.
store::Files files_of_version(store::Sql& sql, std::int64_t number);

// [{"number", "digest", "author", "published", "note"}], oldest first.
Json list_versions(store::Sql& sql);

// Moves `version` on to the newest, if it is behind, and points .interlock/published at that.
void catch_up(const workspace::Workspace& workspace, store::Sql& sql, Version& version);

}  // namespace interlock::cluster
