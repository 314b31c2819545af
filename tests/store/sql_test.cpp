#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "base/error.hpp"
#include "tests/support/databases.hpp"
#include "tests/support/errors.hpp"

namespace interlock::store {
namespace {

using testing::error_of;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::array<Migration, 3> kSteps = {
    {{"CREATE TABLE t (a {id}); INSERT INTO t VALUES (1)"},
     {"ALTER TABLE t ADD b bigint CHECK (b > 0); UPDATE t SET b = a + 1"},
     {"DELETE FROM t; nonsense"}}};
const Table kPairs = {"t", {"a", "b"}};

class SqlTest : public testing::OnEachDatabase {};
INTERLOCK_ON_EACH_DATABASE(SqlTest);

TEST_P(SqlTest, RunsEachMigrationOnceAndWholly) {
  connect()->migrate(std::span(kSteps).first(1));
  const auto sql = connect();
  EXPECT_THAT(error_of([&] { sql->migrate(kSteps); }), HasSubstr("syntax error"));
  EXPECT_EQ(sql->integer("SELECT b FROM t"), 2);
  EXPECT_EQ(sql->format(kSteps), 2);
}

TEST_P(SqlTest, RefusesAFormatFromTheFuture) {
  connect()->migrate(std::span(kSteps).first(2));
  EXPECT_THAT(error_of([&] { connect()->migrate(std::span(kSteps).first(1)); }), HasSubstr("has format 2"));
}

TEST_P(SqlTest, IsUsableAfterAnyFailure) {
  const auto sql = connect();
  sql->migrate(std::span(kSteps).first(2));
  const auto put_then = [&](const Sql::Work& rest) {
    return error_of([&] {
      sql->transact([&] {
        sql->put(kPairs, Values{5, 5});
        rest();
      });
    });
  };
  EXPECT_THAT(put_then([&] { sql->put(kPairs, Values{6, -1}); }), HasSubstr("constraint"));
  EXPECT_THAT(put_then([&] { sql->query("nonsense"); }), HasSubstr("syntax error"));
  EXPECT_EQ(put_then([&] { reject("second thoughts"); }), "second thoughts");
  EXPECT_EQ(put_then([&] { sql->query("SELECT * FROM t", {}, [](Row) { reject("enough"); }); }), "enough");
  EXPECT_EQ(sql->integer("SELECT count(*) FROM t"), 1);
  EXPECT_EQ(put_then([] {}), "no error");
  EXPECT_EQ(sql->integer("SELECT count(*) FROM t"), 2);
}

TEST_P(SqlTest, ShowsASnapshotWhileOthersWrite) {
  const auto reader = connect();
  const auto writer = connect();
  writer->migrate(std::span(kSteps).first(2));
  reader->snapshot([&] {
    EXPECT_EQ(reader->integer("SELECT count(*) FROM t"), 1);
    writer->transact([&] { writer->erase(kPairs, Values{1, 2}, 2); });
    EXPECT_EQ(reader->integer("SELECT count(*) FROM t"), 1);
  });
  EXPECT_EQ(reader->integer("SELECT count(*) FROM t"), 0);
}

TEST(Postgres, ReportsALostConnectionAndIsThenOfNoUse) {
  std::vector<std::string> causes;
  Postgres sql(testing::PostgresServer::empty_database(),
               {.on_lost = [&](const std::string& cause) { causes.push_back(cause); }});
  EXPECT_THAT(error_of([&] { sql.query("SELECT 1 / 0"); }), HasSubstr("division by zero"));
  EXPECT_EQ(causes.size(), 0);
  EXPECT_THAT(
      error_of([&] { sql.transact([&] { sql.query("SELECT pg_terminate_backend(pg_backend_pid())"); }); }),
      HasSubstr("terminating connection"));
  EXPECT_THAT(error_of([&] { sql.query("SELECT 1"); }), HasSubstr("connection was lost"));
  EXPECT_EQ(causes.size(), 1);
}

TEST(Postgres, GivesUpOnASilentDatabase) {
  Postgres sql(testing::PostgresServer::empty_database(), {.patience = std::chrono::seconds(1)});
  EXPECT_THAT(error_of([&] { sql.query("SELECT pg_sleep(100)"); }), HasSubstr("no answer within 1 s"));
}

TEST(Postgres, WaitsForTheDiskWhateverTheDefault) {
  const Address lax(testing::PostgresServer::empty_database().url() +
                    "?options=-c%20synchronous_commit%3Doff");
  EXPECT_EQ(Postgres(lax, {}).text("SHOW synchronous_commit"), "on");
}

TEST(Address, NeverShowsThePassword) {
  EXPECT_EQ(Address("postgresql://me:sesame@a:1,b:2/net?password=sesame").name(), "postgresql://a,b:1,2/net");
  for (const char* url : {"postgresql://me:x@sesame@localhost/net", "postgresql://me:sesame/x@localhost/net",
                          "postgresql://me:sesame%zz@localhost/net", "postgresql://me:sesame/net",
                          "mysql://me:sesame@localhost/net", "password=sesame"}) {
    EXPECT_THAT(error_of([&] { Address{url}; }),
                ::testing::AllOf(HasSubstr("address"), Not(HasSubstr("sesame"))));
  }
}

}  // namespace
}  // namespace interlock::store
