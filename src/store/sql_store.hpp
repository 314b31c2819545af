#pragma once

#include <memory>

#include "store/receipts.hpp"
#include "store/sql.hpp"
#include "store/store.hpp"

namespace interlock::store {

// A store that also keeps the server's receipts.
class SqlStore : public Store {
 public:
  // The receipt becomes durable together with the next batch that is given to write(), or not at all.
  virtual void enclose(Receipt receipt) = 0;

  virtual std::optional<Receipt> receipt(std::string_view key, Time now) = 0;
};

// The store in a database that has been migrated, given two connections to it. A thread of its own writes all
// the batches that are waiting in one transaction, and so with one sync. It first calls `before_writing`.
std::unique_ptr<SqlStore> open_sql_store(std::unique_ptr<Sql> writer, std::unique_ptr<Sql> reader,
                                         std::function<void(Sql&)> before_writing = {});

Files read_library(Sql& sql, std::string_view digest);

// Within a transaction.
void put_library(Sql& sql, std::string_view digest, const Files& files);

}  // namespace interlock::store
