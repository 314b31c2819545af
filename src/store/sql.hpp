#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace interlock::store {

// An integer, or any bytes, which it borrows. SQL's null reads as zero and as empty text.
struct Value {
  Value() = default;
  Value(std::integral auto number) : integer(number) {}
  Value(std::string_view bytes) : text(bytes), is_text(true) {}
  Value(const std::string& bytes) : Value(std::string_view(bytes)) {}
  Value(const char* bytes) : Value(std::string_view(bytes)) {}

  auto operator<=>(const Value&) const = default;

  std::int64_t integer = 0;
  std::string_view text;
  bool is_text = false;
};

using Values = std::vector<Value>;
using Row = std::span<const Value>;

struct Table {
  std::string_view name;
  std::vector<std::string_view> columns;  // The key's come first.
  std::size_t key_size = 1;
  bool immutable = false;  // A row never changes, so writing it again can be skipped.
};

// What turns one format into the next. Types are written {id} (a key of one integer), {integer} and {bytes}.
// {keyed} follows a table whose rows are best kept in the index of their key.
struct Migration {
  const char* script;
  const char* on_postgres = "";  // Run after it.
};

// A connection to SQLite or PostgreSQL, for one thread at a time. Failures are `unavailable` errors.
class Sql {
 public:
  // The row's text lasts for the call, which must not use this connection.
  using Visitor = std::function<void(Row)>;
  using Work = std::function<void()>;

  virtual ~Sql() = default;

  // For messages. It holds no password.
  virtual const std::string& name() const = 0;

  // Runs one statement, which is prepared once. Its parameters $1, $2, ... must first appear in that order.
  virtual void query(std::string_view statement, const Values& values = {}, const Visitor& visit = {}) = 0;

  // The first column of the last row, or zero or empty if there is none.
  std::int64_t integer(std::string_view statement, const Values& values = {});
  std::string text(std::string_view statement, const Values& values = {});

  // Runs `work` in a transaction, which is rolled back if it throws.
  virtual void transact(const Work& work) = 0;

  // Runs `work`, which only reads, on the database as it is at one moment. It holds up no writer.
  virtual void snapshot(const Work& work) = 0;

  // These two belong in a transaction, which may report their failure only as it ends. `cells` holds whole
  // rows, one after another, and a row replaces any earlier one of its key. `keys` holds, for each erasure,
  // the first `width` columns of the rows to erase.
  virtual void put(const Table& table, Row cells) = 0;
  virtual void erase(const Table& table, Row keys, std::size_t width = 1) = 0;

  // Work that is best done while no write waits.
  virtual bool untidy() const { return false; }
  virtual void tidy() {}

  // What the database's own checks find wrong with it.
  virtual std::vector<std::string> damage() = 0;

  // How many of the migrations have been run. Refuses a database whose format is beyond the last.
  std::size_t format(std::span<const Migration> migrations);

  // Runs those that have not, each in one transaction.
  void migrate(std::span<const Migration> migrations);

 private:
  virtual std::size_t stored_format() = 0;

  // Within a transaction. Does nothing unless the format is `from`.
  virtual void advance_format(std::size_t from, const Migration& migration) = 0;
};

}  // namespace interlock::store
