#pragma once

#include <optional>

#include "cluster/crypto.hpp"
#include "store/sql.hpp"
#include "workspace/workspace.hpp"

// A team shares one .interlock/vault.key, under which every secret in its database is sealed. The database
// knows only the key's digest, so its files, replicas and dumps give no secret away. Whoever may write to it
// is trusted, as they could publish code anyway: a newcomer asks for the key there, and a member answers.

namespace interlock::cluster {

inline constexpr std::string_view kKeyFile = "vault.key";

// The workspace's key, if it is the team's.
std::optional<std::string> held_key(const workspace::Workspace& workspace, store::Sql& sql);

// Makes the workspace's key the team's, and makes one first if there is none. Within a transaction.
std::string found_key(const workspace::Workspace& workspace, store::Sql& sql);

// Whether the store holds anything that would be lost with its key.
bool holds_secrets(store::Sql& sql);

// Asks for the key if the workspace lacks it. Once a member has answered, it keeps the key there and returns
// it.
std::optional<std::string> seek_key(const workspace::Workspace& workspace, store::Sql& sql,
                                    const Mailbox& mailbox);

void answer_newcomers(store::Sql& sql, std::string_view key);

}  // namespace interlock::cluster
