#include "store/schema.hpp"

namespace interlock::store {
namespace {

// Append one for each new format, and never change one that has been released. Servers of any version read
// `leases`, so that must stay as it is.
constexpr std::array<Migration, 1> kMigrations = {{{
    R"(
  CREATE TABLE devices (name {bytes} PRIMARY KEY, attributes {bytes}, notes {bytes}) {keyed};
  CREATE TABLE links (key {bytes} PRIMARY KEY, attributes {bytes}, notes {bytes}) {keyed};
  CREATE TABLE resources (key {bytes} PRIMARY KEY, attributes {bytes}, notes {bytes}) {keyed};
  CREATE TABLE tasks (id {id}, open {integer}, summary {bytes}, entries {integer});
  CREATE INDEX open_tasks ON tasks (id) WHERE open = 1;
  CREATE TABLE journal (task {integer}, sequence {integer}, entry {bytes}, PRIMARY KEY (task, sequence));
  CREATE TABLE saved (task {integer}, sequence {integer}, content {bytes}, PRIMARY KEY (task, sequence));
  CREATE TABLE mentions (device {bytes}, task {integer}, PRIMARY KEY (device, task)) {keyed};
  CREATE TABLE libraries (digest {bytes}, path {bytes}, content {bytes}, PRIMARY KEY (digest, path));
  CREATE TABLE receipts (key {bytes} PRIMARY KEY, fingerprint {bytes}, written {integer}, status {integer},
                         answer {bytes});
  CREATE INDEX receipts_by_age ON receipts (written);
  CREATE TABLE versions (number {id}, digest {bytes}, author {bytes}, published {integer}, note {bytes});
  CREATE TABLE files (name {bytes} PRIMARY KEY, digest {bytes}, content {bytes}) {keyed};
  CREATE TABLE facts (name {bytes} PRIMARY KEY, value {bytes}) {keyed};
  CREATE TABLE simulated (name {bytes} PRIMARY KEY, state {bytes}, faults {bytes}, calls {bytes},
                          busy_until {integer}) {keyed};
)",
    R"(
  CREATE SEQUENCE epochs;
  CREATE TABLE leases (name bytea PRIMARY KEY, epoch bigint NOT NULL UNIQUE DEFAULT nextval('epochs'),
                       beat bigint NOT NULL DEFAULT 0, holder bytea NOT NULL, about bytea NOT NULL);
  CREATE FUNCTION require_lease(held bigint) RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM FROM leases WHERE epoch = held FOR KEY SHARE;
    IF NOT FOUND THEN RAISE 'the lease has passed to another' USING ERRCODE = 'IL001'; END IF;
  END $$;
  CREATE TABLE operations (epoch bigint, number bigint, addressee bigint NOT NULL, writes bytea NOT NULL,
                           job bytea NOT NULL, worker bigint, answer bytea, PRIMARY KEY (epoch, number));
  CREATE TABLE newcomers (public_key bytea PRIMARY KEY, gift bytea);
)"}}};

}  // namespace

std::span<const Migration> migrations() { return kMigrations; }

std::string fact(Sql& sql, std::string_view name) {
  return sql.text("SELECT value FROM facts WHERE name = $1", {name});
}

void set_fact(Sql& sql, std::string_view name, std::string_view value) {
  sql.put(kFacts, Values{name, value});
}

}  // namespace interlock::store
