#pragma once

#include <memory>

#include "base/files.hpp"
#include "base/text.hpp"
#include "store/sql.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace interlock::store {

// One SQLite connection in WAL mode. Unless told otherwise, it syncs each commit and overwrites what it
// deletes.
class Database final : public Sql {
 public:
  // Creates the file if need be, readable by its owner only.
  explicit Database(const Path& file);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() override;

  const std::string& name() const override { return file_; }
  void query(std::string_view statement, const Values& values = {}, const Visitor& visit = {}) override;
  void transact(const Work& work) override;
  void snapshot(const Work& work) override;
  void put(const Table& table, Row cells) override;
  void erase(const Table& table, Row keys, std::size_t width = 1) override;
  bool untidy() const override { return log_needs_emptying_; }
  void tidy() override;
  std::vector<std::string> damage() override;

  void run_script(const std::string& script);

 private:
  std::size_t stored_format() override;
  void advance_format(std::size_t from, const Migration& migration) override;

  sqlite3_stmt* prepared(std::string_view statement);
  void execute(sqlite3_stmt* statement, Row values, const Visitor& visit);
  void within(std::string_view opening, const Work& work);
  [[noreturn]] void report() const;

  struct Close {
    void operator()(sqlite3* connection) const;
  };

  std::string file_;
  std::unique_ptr<sqlite3, Close> connection_;
  TextMap<sqlite3_stmt*> statements_;
  bool log_needs_emptying_ = false;
};

}  // namespace interlock::store
