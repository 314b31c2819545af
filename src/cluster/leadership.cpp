#include "cluster/leadership.hpp"

#include "base/error.hpp"
#include "cluster/team_key.hpp"
#include "store/schema.hpp"

namespace interlock::cluster {

Leadership::Leadership(workspace::Workspace workspace, std::unique_ptr<Lease> lease, Log log)
    : workspace_(std::move(workspace)),
      lease_(std::move(lease)),
      sql_(connect()),
      key_(take_up_key()),
      files_(workspace_, key_, log),
      dispatcher_(*lease_, key_, files_, std::move(log)) {
  catch_up(workspace_, *sql_, version_);
}

// A key under which nothing is sealed is simply replaced, if this workspace never got it.
std::string Leadership::take_up_key() {
  sql_->migrate(store::migrations());
  std::optional<std::string> key = held_key(workspace_, *sql_);
  if (key) return *key;
  if (holds_secrets(*sql_))
    fail(Error::Kind::unavailable, "this workspace lacks the key of the team's secrets");
  sql_->transact([&] { key = found_key(workspace_, *sql_); });
  return *key;
}

// What a batch refers to is in the store before the batch is.
std::unique_ptr<store::SqlStore> Leadership::open_store() {
  return store::open_sql_store(connect(), connect(),
                               [this](store::Sql& writer) { files_.push(writer, true); });
}

void Leadership::publish(const store::Files& files, std::string_view author, std::string_view note) {
  if (unpack_version(workspace_, files).digest == version_.digest) return;
  sql_->transact([&] { put_version(*sql_, files, author, note); });
  try {
    catch_up(workspace_, *sql_, version_);
  } catch (const std::exception& error) {
    restart(error.what());
  }
}

Json Leadership::report() {
  Json team = report_team(*sql_);
  team["workers"] = dispatcher_.roster()->workers;
  return team;
}

}  // namespace interlock::cluster
