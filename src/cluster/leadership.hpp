#pragma once

#include "cluster/dispatcher.hpp"
#include "cluster/versions.hpp"
#include "store/sql_store.hpp"

namespace interlock::cluster {

// What a server has while it leads its team. It belongs to the engine's thread, which it fences: that thread
// neither answers a request nor calls a driver once the lease has run out.
class Leadership {
 public:
  // Migrates the store, and brings the team's files to this machine.
  Leadership(workspace::Workspace workspace, std::unique_ptr<Lease> lease, Log log);

  // What these return must not outlive it.
  std::unique_ptr<store::SqlStore> open_store();
  std::unique_ptr<store::Sql> connect() const { return lease_->connect(true); }
  std::unique_ptr<store::Sql> open_simulated() const { return lease_->connect(false, "simulated"); }

  Dispatcher& dispatcher() { return dispatcher_; }
  const Version& version() const { return version_; }

  // Makes the files the newest version, unless they are that already. Faulty files are an `input` error.
  void publish(const store::Files& files, std::string_view author, std::string_view note);
  store::Files files_of(std::int64_t version) { return files_of_version(*sql_, version); }
  Json versions() { return list_versions(*sql_); }

  // As report_team(), with the workers that it is using.
  Json report();

 private:
  std::string take_up_key();

  workspace::Workspace workspace_;
  std::unique_ptr<Lease> lease_;
  remote::Fence fence_;
  std::unique_ptr<store::Sql> sql_;
  std::string key_;
  FileMirror files_;
  Version version_;
  Dispatcher dispatcher_;
};

}  // namespace interlock::cluster
