#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "base/process.hpp"
#include "store/database.hpp"
#include "store/postgres.hpp"
#include "tests/support/scratch_folder.hpp"

namespace interlock::testing {

// A PostgreSQL server that lasts as long as the test program. The build tree's python/ is a link
// into the sources.
class PostgresServer {
 public:
  // The address of a database in which there is no store.
  static store::Address empty_database() {
    static const PostgresServer kServer;
    store::Address address(kServer.url_ + "test");
    store::Postgres(address, {}).query("DROP SCHEMA IF EXISTS interlock CASCADE");
    return address;
  }

 private:
  PostgresServer()
      : keeper_({.arguments = {"/usr/bin/python3", data_folder() / "python/../tests/support/postgres.py"},
                 .errors = Launch::Stream::inherit}) {
    for (char c = 0; ::read(keeper_.output.get(), &c, 1) == 1 && c != '\n';) url_ += c;
    store::Postgres(store::Address(url_ + "postgres"), {}).query("CREATE DATABASE test");
  }

  ~PostgresServer() {
    keeper_.input.close();
    keeper_.wait(std::chrono::minutes(1));
  }

  Process keeper_;
  std::string url_;
};

// A test that runs on an empty database of each kind.
class OnEachDatabase : public ::testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<store::Sql> connect() {
    if (GetParam() == "sqlite") return std::make_unique<store::Database>(folder_ / "store.db");
    if (!address_) address_ = PostgresServer::empty_database();
    return std::make_unique<store::Postgres>(*address_, store::Postgres::Options{});
  }

 private:
  ScratchFolder folder_;
  std::optional<store::Address> address_;
};

}  // namespace interlock::testing

#define INTERLOCK_ON_EACH_DATABASE(suite)                                      \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::Values("sqlite", "postgres"), \
                           [](const auto& test) { return test.param; })
