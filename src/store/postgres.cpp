#include "store/postgres.hpp"

#include <endian.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <deque>

#include "base/error.hpp"
#include "store/libpq.hpp"

namespace interlock::store {
namespace {

// From PostgreSQL's catalogue of types, in which they never change.
constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kByteaArray = 1001;
constexpr Oid kBigintArray = 1016;

// Statements are planned once, perhaps while a table is still so small that scanning it looks best.
constexpr const char* kSessionSettings = R"(
  SET search_path = interlock; SET default_transaction_isolation = 'read committed';
  SET statement_timeout = 0; SET lock_timeout = 0; SET idle_session_timeout = 0;
  SET idle_in_transaction_session_timeout = 0; SET client_min_messages = error;
  SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
)";

void append_integer(std::string& out, std::uint64_t value, std::size_t size) {
  const std::uint64_t big_endian = htobe64(value);
  out.append(reinterpret_cast<const char*>(&big_endian) + sizeof big_endian - size, size);
}

// One column of the rows, in the binary form of an array.
std::string array_of(std::span<const Row> rows, std::size_t column) {
  const bool is_text = rows.front()[column].is_text;
  std::string array;
  // Dimensions, whether it has nulls, the type, the length and the first index.
  for (const std::size_t word : std::array<std::size_t, 5>{1, 0, is_text ? kBytea : kBigint, rows.size(), 1})
    append_integer(array, word, 4);
  for (const Row row : rows) {
    append_integer(array, is_text ? row[column].text.size() : 8, 4);
    array += row[column].text;
    if (!is_text) append_integer(array, row[column].integer, 8);
  }
  return array;
}

Value field_of(const PGresult* result, int column) {
  const std::string_view bytes(PQ(getvalue)(result, 0, column), PQ(getlength)(result, 0, column));
  if (PQ(ftype)(result, column) != kBigint) return bytes;
  std::uint64_t big_endian = 0;
  bytes.copy(reinterpret_cast<char*>(&big_endian), sizeof big_endian);
  return be64toh(big_endian);
}

std::vector<Row> split_rows(Row cells, std::size_t width) {
  std::vector<Row> rows;
  rows.reserve(cells.size() / width);
  for (; !cells.empty(); cells = cells.subspan(width)) rows.push_back(cells.first(width));
  return rows;
}

// Turns arrays, given as parameters, into rows.
std::string unnested(std::size_t count) {
  std::string text = "unnest($1)";
  for (std::size_t i = 2; i <= count; ++i) text += fmt::format(", unnest(${})", i);
  return text;
}

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

}  // namespace

struct Postgres::Parameters {
  void add(Oid type, std::string_view bytes) {
    types.push_back(type);
    starts.push_back(bytes.empty() ? "" : bytes.data());
    sizes.push_back(bytes.size());
  }

  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> sizes;
  std::deque<std::string> owned;
};

Postgres::Postgres(const Address& address, Options options)
    : name_(address.name()), options_(std::move(options)), connection_(nullptr, PQ(finish)) {
  // What precedes the URL is a default, which the URL may override.
  const std::array<const char*, 8> keys = {
      "connect_timeout",      "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
      "target_session_attrs", "dbname",          "application_name",    nullptr};
  const std::array<const char*, 8> values = {
      "3", "10", "5", "30000", "read-write", address.url().c_str(), options_.label.c_str(), nullptr};
  connection_.reset(PQ(connectdbParams)(keys.data(), values.data(), 1));
  if (PQ(status)(connection_.get()) != CONNECTION_OK) lose(PQ(errorMessage)(connection_.get()));
  PQ(setNoticeProcessor)(connection_.get(), [](void*, const char*) {}, nullptr);
  if (PQ(serverVersion)(connection_.get()) < 140000) reject("{}: PostgreSQL 14 or later is needed", name_);
  run_script(std::string(kSessionSettings) + (options_.durable ? "" : "SET synchronous_commit = off"));
}

Postgres::~Postgres() = default;

void Postgres::query(std::string_view statement, const Values& values, const Visitor& visit) {
  Parameters parameters;
  for (const Value& value : values) {
    if (!value.is_text) append_integer(parameters.owned.emplace_back(), value.integer, 8);
    parameters.add(value.is_text ? kBytea : kBigint, value.is_text ? value.text : parameters.owned.back());
  }
  send(statement, parameters);
  collect(visit);
}

void Postgres::transact(const Work& work) {
  within("BEGIN", [&] {
    if (!options_.guard.empty()) send(options_.guard, {});
    work();
  });
}

void Postgres::snapshot(const Work& work) { within("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", work); }

void Postgres::put(const Table& table, Row cells) {
  if (cells.empty()) return;
  // A statement may write a row only once, so the last of each key is kept.
  std::vector<Row> rows = split_rows(cells, table.columns.size());
  const auto before = [&](Row a, Row b) {
    return std::ranges::lexicographical_compare(a.first(table.key_size), b.first(table.key_size));
  };
  if (!std::ranges::is_sorted(rows, before)) std::ranges::stable_sort(rows, before);
  rows.erase(rows.begin(),
             std::unique(rows.rbegin(), rows.rend(), [&](Row a, Row b) { return !before(b, a); }).base());

  const std::span columns = table.columns;
  const std::span rest = columns.subspan(table.key_size);
  const std::string action = table.immutable
                                 ? "NOTHING"
                                 : fmt::format("UPDATE SET ({}) = ROW(excluded.{})", fmt::join(rest, ", "),
                                               fmt::join(rest, ", excluded."));
  send_columns(fmt::format("INSERT INTO {} SELECT {} ON CONFLICT ({}) DO {}", table.name,
                           unnested(columns.size()), fmt::join(columns.first(table.key_size), ", "), action),
               rows);
}

void Postgres::erase(const Table& table, Row keys, std::size_t width) {
  if (keys.empty()) return;
  send_columns(fmt::format("DELETE FROM {} WHERE ({}) {}", table.name,
                           fmt::join(std::span(table.columns).first(width), ", "),
                           width == 1 ? "= ANY ($1)" : "IN (SELECT " + unnested(width) + ")"),
               split_rows(keys, width));
}

std::vector<std::string> Postgres::damage() {
  std::vector<std::string> faults;
  query(
      "SELECT name || ' is off, so a power cut can lose or damage commits' FROM pg_settings"
      " WHERE name IN ('fsync', 'full_page_writes') AND setting = 'off'"
      " UNION ALL SELECT 'the index ' || relname || ' is invalid' FROM pg_index"
      " JOIN pg_class ON oid = indexrelid WHERE relnamespace = 'interlock'::regnamespace AND NOT indisvalid",
      {}, [&](Row row) { faults.emplace_back(row[0].text); });
  return faults;
}

void Postgres::await_notification(int other, Duration timeout) {
  const auto take_notifications = [&] {
    if (PQ(consumeInput)(connection_.get()) == 0) lose(PQ(errorMessage)(connection_.get()));
    bool any = false;
    for (; PGnotify* const notification = PQ(notifies)(connection_.get()); any = true)
      PQ(freemem)(notification);
    return any;
  };
  if (take_notifications()) return;
  std::array<pollfd, 2> watched = {{{PQ(socket)(connection_.get()), POLLIN}, {other, POLLIN}}};
  ::poll(watched.data(), watched.size(), timeout.count());
  take_notifications();
}

std::size_t Postgres::stored_format() {
  const bool made =
      integer("SELECT count(*) FROM pg_tables WHERE (schemaname, tablename) = ('interlock', 'format')") > 0;
  return made ? integer("SELECT number FROM format") : 0;
}

void Postgres::advance_format(std::size_t from, const Migration& migration) {
  query("SELECT pg_advisory_xact_lock(hashtext('interlock format'))");
  if (stored_format() != from) return;
  if (from == 0) {
    if (integer("SELECT count(*) FROM pg_namespace WHERE nspname = 'interlock'") == 0)
      run_script("CREATE SCHEMA interlock");
    run_script("CREATE TABLE format AS SELECT 0::bigint AS number");
  }
  run_script(fmt::format(fmt::runtime(migration.script), fmt::arg("id", "bigint PRIMARY KEY"),
                         fmt::arg("integer", "bigint NOT NULL"), fmt::arg("bytes", "bytea NOT NULL"),
                         fmt::arg("keyed", "")));
  run_script(std::string(migration.on_postgres) + "; UPDATE format SET number = number + 1");
}

void Postgres::send(std::string_view statement, const Parameters& parameters) {
  PGconn* const connection = connection_.get();
  if (connection == nullptr) fail(Error::Kind::unavailable, "{}: the connection was lost", name_);
  auto found = prepared_.find(statement);
  if (found == prepared_.end()) {
    // It is prepared by itself, since a failure of what is queued would skip it.
    collect({});
    const std::string name = fmt::format("s{}", prepared_.size());
    if (PQ(sendPrepare)(connection, name.c_str(), std::string(statement).c_str(), parameters.types.size(),
                        parameters.types.data()) == 0)
      lose(PQ(errorMessage)(connection));
    ++queued_;
    collect({});
    found = prepared_.emplace(statement, name).first;
  }
  const std::vector<int> binary(parameters.types.size(), 1);
  if (PQ(sendQueryPrepared)(connection, found->second.c_str(), binary.size(), parameters.starts.data(),
                            parameters.sizes.data(), binary.data(), 1) == 0)
    lose(PQ(errorMessage)(connection));
  ++queued_;
}

// Each parameter is an array that holds a column. Many rows take several statements.
void Postgres::send_columns(std::string_view statement, const std::vector<Row>& rows) {
  constexpr std::size_t kStatementBytes = 1 << 20;
  for (std::span rest = rows; !rest.empty();) {
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < rest.size() && bytes < kStatementBytes; ++count) {
      for (const Value& cell : rest[count]) bytes += sizeof cell + cell.text.size();
    }
    Parameters parameters;
    for (std::size_t column = 0; column < rest.front().size(); ++column) {
      parameters.add(rest.front()[column].is_text ? kByteaArray : kBigintArray,
                     parameters.owned.emplace_back(array_of(rest.first(count), column)));
    }
    send(statement, parameters);
    rest = rest.subspan(count);
  }
}

// Reads to the end whatever goes wrong, so that the connection can be used again.
void Postgres::collect(const Visitor& visit) {
  if (queued_ == 0) return;
  if (PQ(pipelineSync)(connection_.get()) == 0) lose(PQ(errorMessage)(connection_.get()));
  std::exception_ptr failure;
  Values row;
  const auto take = [&](const PGresult* result) {
    check(result);
    if (PQ(resultStatus)(result) != PGRES_SINGLE_TUPLE) return;
    row.resize(PQ(nfields)(result));
    for (std::size_t column = 0; column < row.size(); ++column) row[column] = field_of(result, column);
    visit(row);
  };
  for (std::size_t left = std::exchange(queued_, 0); left > 0; --left) {
    if (left == 1 && visit) PQ(setSingleRowMode)(connection_.get());
    while (const Result result = next_result()) {
      try {
        if (!failure) take(result.get());
      } catch (...) {
        if (!connection_) throw;
        failure = std::current_exception();
      }
    }
  }
  if (PQ(resultStatus)(next_result().get()) != PGRES_PIPELINE_SYNC) lose(PQ(errorMessage)(connection_.get()));
  if (failure) std::rethrow_exception(failure);
}

Postgres::Result Postgres::next_result() {
  PGconn* const connection = connection_.get();
  while (options_.patience && PQ(isBusy)(connection) != 0) {
    pollfd socket = {PQ(socket)(connection), POLLIN};
    if (TEMP_FAILURE_RETRY(::poll(&socket, 1, options_.patience->count())) == 0)
      lose(fmt::format("no answer within {} s", to_seconds(*options_.patience)));
    if (PQ(consumeInput)(connection) == 0) lose(PQ(errorMessage)(connection));
  }
  return {PQ(getResult)(connection), PQ(clear)};
}

// Several statements at once, which a pipeline does not allow.
void Postgres::run_script(const std::string& script) {
  collect({});
  PQ(exitPipelineMode)(connection_.get());
  if (PQ(sendQuery)(connection_.get(), script.c_str()) == 0) lose(PQ(errorMessage)(connection_.get()));
  Result last(nullptr, PQ(clear));
  while (Result result = next_result()) last = std::move(result);
  PQ(enterPipelineMode)(connection_.get());
  check(last.get());
}

void Postgres::within(std::string_view opening, const Work& work) {
  try {
    send(opening, {});
    work();
    query("COMMIT");
  } catch (...) {
    if (!connection_) throw;
    try {
      collect({});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report.
    }
    if (connection_) run_script("ROLLBACK");
    throw;
  }
}

// Only an ERROR from the server itself is sure to have aborted the transaction.
void Postgres::check(const PGresult* result) {
  if (PQ(resultStatus)(result) != PGRES_FATAL_ERROR) return;
  const auto field = [&](int code) {
    const char* const text = PQ(resultErrorField)(result, code);
    return std::string_view(text == nullptr ? "" : text);
  };
  const std::string_view message = field(PG_DIAG_MESSAGE_PRIMARY);
  if (field(PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR" || field(PG_DIAG_SQLSTATE) == "IL001")
    lose(message.empty() ? PQ(errorMessage)(connection_.get()) : message);
  fail(Error::Kind::unavailable, "{}: {}", name_, message);
}

void Postgres::lose(std::string_view cause) {
  const std::string message = fmt::format("{}: {}", name_, first_line(cause));
  connection_.reset();
  queued_ = 0;
  if (options_.on_lost) options_.on_lost(message);
  throw Error(Error::Kind::unavailable, message);
}

}  // namespace interlock::store
