#include "store/sql.hpp"

#include "base/error.hpp"

namespace interlock::store {

std::int64_t Sql::integer(std::string_view statement, const Values& values) {
  std::int64_t found = 0;
  query(statement, values, [&](Row row) { found = row[0].integer; });
  return found;
}

std::string Sql::text(std::string_view statement, const Values& values) {
  std::string found;
  query(statement, values, [&](Row row) { found = row[0].text; });
  return found;
}

std::size_t Sql::format(std::span<const Migration> migrations) {
  const std::size_t stored = stored_format();
  if (stored > migrations.size()) {
    fail(Error::Kind::unavailable,
         "{} has format {}, but this Interlock reads formats up to {}; use a newer one", name(), stored,
         migrations.size());
  }
  return stored;
}

void Sql::migrate(std::span<const Migration> migrations) {
  for (std::size_t from = format(migrations); from < migrations.size(); from = format(migrations))
    transact([&] { advance_format(from, migrations[from]); });
}

}  // namespace interlock::store
