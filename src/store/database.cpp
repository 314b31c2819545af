#include "store/database.hpp"

#include <fcntl.h>
#include <sqlite3.h>

#include <system_error>

#include "base/error.hpp"

namespace interlock::store {
namespace {

Value column_of(sqlite3_stmt* statement, int column) {
  if (sqlite3_column_type(statement, column) == SQLITE_INTEGER)
    return sqlite3_column_int64(statement, column);
  const void* bytes = sqlite3_column_blob(statement, column);
  return std::string_view(static_cast<const char*>(bytes), sqlite3_column_bytes(statement, column));
}

int bind_value(sqlite3_stmt* statement, int index, const Value& value) {
  if (!value.is_text) return sqlite3_bind_int64(statement, index, value.integer);
  const char* bytes = value.text.empty() ? "" : value.text.data();
  return sqlite3_bind_text64(statement, index, bytes, value.text.size(), SQLITE_STATIC, SQLITE_UTF8);
}

}  // namespace

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Database::Database(const Path& file) : file_(file) {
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
  run_script("PRAGMA wal_autocheckpoint = 16384; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
}

Database::~Database() {
  for (const auto& entry : statements_) sqlite3_finalize(entry.second);
}

void Database::query(std::string_view statement, const Values& values, const Visitor& visit) {
  execute(prepared(statement), values, visit);
}

void Database::transact(const Work& work) { within("BEGIN IMMEDIATE", work); }

void Database::snapshot(const Work& work) { within("BEGIN", work); }

void Database::put(const Table& table, Row cells) {
  if (cells.empty()) return;
  const std::size_t width = table.columns.size();
  std::size_t bytes = 0;
  for (const Value& cell : cells) bytes += cell.text.size();
  constexpr std::size_t kLargeWrite = 256 << 10;
  log_needs_emptying_ |= bytes > kLargeWrite;
  // A statement costs about as much as a row.
  constexpr std::size_t kRowsAtOnce = 64;
  const std::string row = fmt::format("({})", fmt::join(std::string(width, '?'), ","));
  for (const std::size_t rows : {kRowsAtOnce, std::size_t{1}}) {
    if (cells.size() < rows * width) continue;
    sqlite3_stmt* const statement =
        prepared(fmt::format("INSERT OR {} INTO {} VALUES {}", table.immutable ? "IGNORE" : "REPLACE",
                             table.name, fmt::join(std::vector(rows, std::string_view(row)), ",")));
    for (; cells.size() >= rows * width; cells = cells.subspan(rows * width))
      execute(statement, cells.first(rows * width), {});
  }
}

void Database::erase(const Table& table, Row keys, std::size_t width) {
  if (keys.empty()) return;
  sqlite3_stmt* const statement =
      prepared(fmt::format("DELETE FROM {} WHERE {} = ?", table.name,
                           fmt::join(std::span(table.columns).first(width), " = ? AND ")));
  for (; !keys.empty(); keys = keys.subspan(width)) {
    execute(statement, keys.first(width), {});
    log_needs_emptying_ |= sqlite3_changes(connection_.get()) > 0;
  }
}

// What has been wiped from the database stays in SQLite's log until that is emptied or written over.
// Emptying it while idle also keeps that work out of large commits. It does not wait for a backup that is
// reading.
void Database::tidy() {
  sqlite3_busy_timeout(connection_.get(), 20);
  log_needs_emptying_ = sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE,
                                                  nullptr, nullptr) != SQLITE_OK;
  sqlite3_busy_timeout(connection_.get(), 10'000);
}

std::vector<std::string> Database::damage() {
  std::vector<std::string> faults;
  query("PRAGMA integrity_check(20)", {}, [&](Row row) {
    if (row[0].text != "ok") faults.emplace_back(row[0].text);
  });
  return faults;
}

void Database::run_script(const std::string& script) {
  if (sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) report();
}

std::size_t Database::stored_format() { return integer("PRAGMA user_version"); }

void Database::advance_format(std::size_t from, const Migration& migration) {
  if (stored_format() != from) return;
  run_script(fmt::format(fmt::runtime(migration.script), fmt::arg("id", "INTEGER PRIMARY KEY"),
                         fmt::arg("integer", "INTEGER NOT NULL"), fmt::arg("bytes", "TEXT NOT NULL"),
                         fmt::arg("keyed", "WITHOUT ROWID")));
  run_script(fmt::format("PRAGMA user_version = {}", from + 1));
}

sqlite3_stmt* Database::prepared(std::string_view statement) {
  if (const auto found = statements_.find(statement); found != statements_.end()) return found->second;
  sqlite3_stmt* made = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), statement.data(), statement.size(), &made, nullptr) != SQLITE_OK)
    report();
  statements_.emplace(statement, made);
  return made;
}

void Database::execute(sqlite3_stmt* statement, Row values, const Visitor& visit) {
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> running(statement, sqlite3_reset);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (bind_value(statement, i + 1, values[i]) != SQLITE_OK) report();
  }
  Values row;
  for (int status = 0; (status = sqlite3_step(statement)) != SQLITE_DONE;) {
    if (status != SQLITE_ROW) report();
    row.resize(sqlite3_column_count(statement));
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = column_of(statement, i);
    if (visit) visit(row);
  }
}

void Database::within(std::string_view opening, const Work& work) {
  query(opening);
  try {
    work();
    query("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::report() const {
  const int cause = errno;
  std::string message = sqlite3_errmsg(connection_.get());
  if (sqlite3_errcode(connection_.get()) == SQLITE_IOERR) {
    message += fmt::format(" ({})", std::generic_category().message(cause));
  }
  fail(Error::Kind::unavailable, "{}: {}", file_, message);
}

}  // namespace interlock::store
