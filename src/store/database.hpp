#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace interlock::store {

// One SQLite connection in WAL mode, for one thread at a time. Failures are `unavailable` errors.
class Database {
 public:
  // A running statement. It borrows the text bound to it, and a column's text lasts until next().
  class Rows {
   public:
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows();

    bool next();
    std::int64_t integer(int column) const;
    std::string_view text(int column) const;

   private:
    friend class Database;

    template <typename... Values>
    Rows(Database& database, sqlite3_stmt* statement, const Values&... values)
        : database_(database), statement_(statement) {
      [[maybe_unused]] int index = 0;
      (bind(++index, values), ...);
    }

    void bind(int index, std::int64_t value);
    void bind(int index, std::string_view value);

    Database& database_;
    sqlite3_stmt* statement_;
  };

  // Creates the file if need be, readable by its owner only.
  explicit Database(Path file);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // `sql` must be a string literal: it is prepared once, and remembered by its address.
  template <typename... Values>
  Rows query(const char* sql, const Values&... values) {
    return Rows(*this, prepared(sql), values...);
  }

  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }

  void run_script(const std::string& sql);

  // Runs `work` in a transaction, which is rolled back if it throws.
  template <typename Work>
  void transact(const Work& work) {
    run("BEGIN IMMEDIATE");
    try {
      work();
      run("COMMIT");
    } catch (...) {
      abandon();
      throw;
    }
  }

  // Brings the schema up to date. Script N turns version N into N + 1, in one transaction. Refuses a file
  // whose version is beyond the last script's.
  void migrate(std::span<const char* const> scripts);

 private:
  sqlite3_stmt* prepared(const char* sql);
  void abandon();
  [[noreturn]] void report() const;

  struct Close {
    void operator()(sqlite3* connection) const;
  };

  Path file_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::unordered_map<const char*, sqlite3_stmt*> statements_;
};

}  // namespace interlock::store
