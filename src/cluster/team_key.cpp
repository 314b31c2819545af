#include "cluster/team_key.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "cluster/private_files.hpp"
#include "store/schema.hpp"

namespace interlock::cluster {
namespace {

constexpr std::size_t kVaultKeySize = 64;

Path key_path(const workspace::Workspace& workspace) { return workspace.state_folder() / kKeyFile; }

}  // namespace

std::optional<std::string> held_key(const workspace::Workspace& workspace, store::Sql& sql) {
  if (!std::filesystem::exists(key_path(workspace))) return std::nullopt;
  std::string key = read_file(key_path(workspace));
  return hex_digest(key) == store::fact(sql, "key") ? std::optional(std::move(key)) : std::nullopt;
}

std::string found_key(const workspace::Workspace& workspace, store::Sql& sql) {
  if (!std::filesystem::exists(key_path(workspace)))
    write_file(key_path(workspace), random_bytes(kVaultKeySize), Privacy::owner_only);
  std::string key = read_file(key_path(workspace));
  store::set_fact(sql, "key", hex_digest(key));
  return key;
}

bool holds_secrets(store::Sql& sql) {
  return sql.integer(
             "SELECT count(*) WHERE EXISTS (SELECT FROM files WHERE name = $1)"
             " OR EXISTS (SELECT FROM devices WHERE attributes || notes LIKE $2)"
             " OR EXISTS (SELECT FROM resources WHERE attributes || notes LIKE $2)"
             " OR EXISTS (SELECT FROM saved WHERE content LIKE $2)"
             " OR EXISTS (SELECT FROM tasks JOIN journal ON task = id WHERE open = 1 AND entry LIKE $2)",
             {kSecretsFile, "%secret:vault:%"}) > 0;
}

std::optional<std::string> seek_key(const workspace::Workspace& workspace, store::Sql& sql,
                                    const Mailbox& mailbox) {
  if (auto key = held_key(workspace, sql)) return key;
  const std::string gift = sql.text(
      "DELETE FROM newcomers WHERE public_key = $1 AND gift IS NOT NULL RETURNING gift", {mailbox.address()});
  if (gift.empty()) {
    sql.query("INSERT INTO newcomers VALUES ($1) ON CONFLICT DO NOTHING", {mailbox.address()});
    return std::nullopt;
  }
  std::string key = mailbox.open(gift);
  if (hex_digest(key) != store::fact(sql, "key")) return std::nullopt;
  if (!held_key(workspace, sql)) set_aside(workspace, {kKeyFile, kSecretsFile});
  write_file(key_path(workspace), key, Privacy::owner_only);
  return key;
}

void answer_newcomers(store::Sql& sql, std::string_view key) {
  std::vector<std::string> addresses;
  sql.query("SELECT public_key FROM newcomers WHERE gift IS NULL", {},
            [&](store::Row row) { addresses.emplace_back(row[0].text); });
  for (const std::string& address : addresses)
    sql.query("UPDATE newcomers SET gift = $1 WHERE public_key = $2",
              {Mailbox::letter_to(address, key), address});
}

}  // namespace interlock::cluster
