#pragma once

#include <memory>

#include "store/sql.hpp"
#include "store/store.hpp"

namespace interlock::store {

// The store in a database that has been migrated, given two connections to it. A thread of its own writes all
// the batches that are waiting in one transaction, and so with one sync. It first calls `before_writing`.
std::unique_ptr<Store> open_sql_store(std::unique_ptr<Sql> writer, std::unique_ptr<Sql> reader,
                                      std::function<void(Sql&)> before_writing = {});

Files read_library(Sql& sql, std::string_view digest);

// Within a transaction.
void put_library(Sql& sql, std::string_view digest, const Files& files);

}  // namespace interlock::store
