#include "store/database.hpp"

#include <fcntl.h>
#include <sqlite3.h>

#include <system_error>

#include "base/error.hpp"

namespace interlock::store {

Database::Rows::~Rows() { sqlite3_reset(statement_); }

bool Database::Rows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.report();
  return status == SQLITE_ROW;
}

std::int64_t Database::Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Database::Rows::text(int column) const {
  const void* bytes = sqlite3_column_blob(statement_, column);
  return {static_cast<const char*>(bytes),
          static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Database::Rows::bind(int index, std::int64_t value) { sqlite3_bind_int64(statement_, index, value); }

void Database::Rows::bind(int index, std::string_view value) {
  const char* bytes = value.empty() ? "" : value.data();
  if (sqlite3_bind_text64(statement_, index, bytes, value.size(), SQLITE_STATIC, SQLITE_UTF8) != SQLITE_OK) {
    database_.report();
  }
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Database::Database(Path file) : file_(std::move(file)) {
  // SQLite gives its side files the permissions of the main one. O_EXCL matters: closing a descriptor of a
  // file that another connection has open would drop that connection's locks.
  if (file_ != ":memory:") Descriptor(::open(file_.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600)).close();
  // Counting its memory would cost SQLite a global lock for each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* connection = nullptr;
  const int status =
      sqlite3_open_v2(file_.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) report();
  sqlite3_busy_timeout(connection, 10'000);
  run_script("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216");
  run_script("PRAGMA wal_autocheckpoint = 16384");
}

Database::~Database() {
  for (const auto& entry : statements_) sqlite3_finalize(entry.second);
}

void Database::run_script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) report();
}

void Database::migrate(std::span<const char* const> scripts) {
  const auto stored_version = [&]() -> std::size_t {
    Rows rows = query("PRAGMA user_version");
    rows.next();
    return rows.integer(0);
  };
  std::size_t version = stored_version();
  if (version > scripts.size()) {
    fail(Error::Kind::unavailable,
         "{} has format {}, but this Interlock reads formats up to {}; use a newer one", file_.string(),
         version, scripts.size());
  }
  for (; version < scripts.size(); ++version) {
    transact([&] { run_script(fmt::format("{}; PRAGMA user_version = {}", scripts[version], version + 1)); });
  }
}

sqlite3_stmt* Database::prepared(const char* sql) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr &&
      sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) {
    report();
  }
  return statement;
}

void Database::abandon() { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

void Database::report() const {
  const int cause = errno;
  std::string message = sqlite3_errmsg(connection_.get());
  if (sqlite3_errcode(connection_.get()) == SQLITE_IOERR) {
    message += fmt::format(" ({})", std::generic_category().message(cause));
  }
  fail(Error::Kind::unavailable, "{}: {}", file_.string(), message);
}

}  // namespace interlock::store
