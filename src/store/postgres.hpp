#pragma once

#include <memory>
#include <optional>

#include "base/text.hpp"
#include "base/time.hpp"
#include "store/address.hpp"
#include "store/sql.hpp"

struct pg_conn;
struct pg_result;

namespace interlock::store {

// One connection to PostgreSQL, in the schema `interlock`. Text is stored as bytea, so that it may hold any
// bytes and sorts by them, whatever the database's encoding and locale. A transaction that only puts and
// erases takes one round trip.
class Postgres final : public Sql {
 public:
  struct Options {
    std::string label = "interlock";   // Its application_name.
    std::string guard;                 // A statement that opens each transact().
    bool durable = true;               // Whether a commit waits for the disk.
    std::optional<Duration> patience;  // How long the database may be silent before the connection is lost.

    // Told when the connection is lost, which leaves a commit's fate unknown, or the guard raises IL001.
    // If it returns, this call and all later ones fail.
    std::function<void(const std::string& cause)> on_lost;
  };

  Postgres(const Address& address, Options options);
  ~Postgres() override;

  const std::string& name() const override { return name_; }
  void query(std::string_view statement, const Values& values = {}, const Visitor& visit = {}) override;
  void transact(const Work& work) override;
  void snapshot(const Work& work) override;
  void put(const Table& table, Row cells) override;
  void erase(const Table& table, Row keys, std::size_t width = 1) override;
  std::vector<std::string> damage() override;

  // Waits for a notification that it has asked for with LISTEN, for `other` to be readable, or for `timeout`.
  void await_notification(int other, Duration timeout);

 private:
  struct Parameters;
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  std::size_t stored_format() override;
  void advance_format(std::size_t from, const Migration& migration) override;

  // send() queues a statement. collect() waits for all that are queued, and shows `visit` the rows of the
  // last.
  void send(std::string_view statement, const Parameters& parameters);
  void send_columns(std::string_view statement, const std::vector<Row>& rows);
  void collect(const Visitor& visit);
  Result next_result();
  void run_script(const std::string& script);
  void within(std::string_view opening, const Work& work);
  void check(const pg_result* result);
  [[noreturn]] void lose(std::string_view cause);

  std::string name_;
  Options options_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;  // Null once it is lost.
  TextMap<std::string> prepared_;                            // Names by statement.
  std::size_t queued_ = 0;
};

}  // namespace interlock::store
