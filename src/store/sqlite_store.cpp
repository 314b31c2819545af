#include "store/sqlite_store.hpp"

#include "store/database.hpp"
#include "store/schema.hpp"

namespace interlock::store {

std::unique_ptr<Sql> open_sqlite(const Path& file) {
  auto database = std::make_unique<Database>(file);
  database->migrate(migrations());
  return database;
}

std::unique_ptr<Sql> open_simulated(const Path& file) {
  auto database = std::make_unique<Database>(file);
  database->run_script("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF; PRAGMA cache_size = -16384");
  database->migrate(migrations());
  return database;
}

std::unique_ptr<SqlStore> open_sqlite_store(const Path& file) {
  std::unique_ptr<Sql> writer = open_sqlite(file);
  return open_sql_store(std::move(writer), std::make_unique<Database>(file));
}

}  // namespace interlock::store
