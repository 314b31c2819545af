#include "store/database.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <unistd.h>

#include <array>

#include "store/sqlite_store.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace interlock::store {
namespace {

using ::testing::HasSubstr;

constexpr std::array<const char*, 3> kScripts = {"CREATE TABLE t (a); INSERT INTO t VALUES (1)",
                                                 "ALTER TABLE t ADD b; UPDATE t SET b = a + 1",
                                                 "DELETE FROM t; nonsense"};

std::int64_t first_integer(Database& database, const char* sql) {
  Database::Rows rows = database.query(sql);
  return rows.next() ? rows.integer(0) : -1;
}

TEST(Migration, RunsEachScriptOnceAndWholly) {
  const testing::ScratchFolder folder;
  Database(folder / "db").migrate(std::span(kScripts).first(1));
  Database database(folder / "db");
  EXPECT_THAT(testing::error_of([&] { database.migrate(kScripts); }), HasSubstr("syntax error"));
  EXPECT_EQ(first_integer(database, "SELECT b FROM t"), 2);
  EXPECT_EQ(first_integer(database, "PRAGMA user_version"), 2);
}

TEST(Migration, RefusesAFormatFromTheFuture) {
  const testing::ScratchFolder folder;
  Database(folder / "db").run_script("PRAGMA user_version = 99");
  EXPECT_THAT(testing::error_of([&] { open_sqlite_store(folder / "db"); }), HasSubstr("has format 99"));
}

TEST(SqliteStore, WipesWhatWasSavedWhenItsTaskEnds) {
  const testing::ScratchFolder folder;
  {
    const auto store = open_sqlite_store(folder / "db");
    const JournalRow row = {1, 0, "[]", "neighbor password hunter2" + std::string(50'000, ' ')};
    const auto write = [&](const Batch& batch) {
      store->write(batch,
                   [](const std::optional<std::string>& failure) { EXPECT_EQ(failure, std::nullopt); });
      store->drain();
    };
    write({.tasks = {{1, true, "{}"}}, .journal = {&row}});
    EXPECT_EQ(store->journal(1).at(0).saved, row.saved);
    write({.tasks = {{1, false, "{}"}}});
    EXPECT_EQ(store->journal(1).at(0).saved, "");
    for (int i = 0; i < 6000 && !read_file(folder / "db-wal").empty(); ++i) ::usleep(10'000);
    EXPECT_EQ(read_file(folder / "db-wal"), "");
  }
  EXPECT_EQ(read_file(folder / "db").find("hunter2"), std::string::npos);
}

}  // namespace
}  // namespace interlock::store
