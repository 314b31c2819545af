#pragma once

#include <array>
#include <span>

#include "store/sql.hpp"

// The store's tables, which are the same on SQLite and PostgreSQL.

namespace interlock::store {

std::span<const Migration> migrations();

// By network::Subject.
inline const std::array<Table, 3> kRecords = {{{"devices", {"name", "attributes", "notes"}},
                                               {"links", {"key", "attributes", "notes"}},
                                               {"resources", {"key", "attributes", "notes"}}}};
inline const Table kTasks = {"tasks", {"id", "open", "summary", "entries"}};
inline const Table kJournal = {"journal", {"task", "sequence", "entry"}, 2};
inline const Table kSaved = {"saved", {"task", "sequence", "content"}, 2};
inline const Table kMentions = {"mentions", {"device", "task"}, 2, true};
inline const Table kLibraries = {"libraries", {"digest", "path", "content"}, 2, true};
inline const Table kReceipts = {"receipts", {"key", "fingerprint", "written", "status", "answer"}};

// A team's published files. Their content is in `libraries`.
inline const Table kVersions = {"versions", {"number", "digest", "author", "published", "note"}};

// Files of .interlock/: sealed in a team's store, and as they are in a backup.
inline const Table kFiles = {"files", {"name", "digest", "content"}};

// What is known of the store itself, such as its identity.
inline const Table kFacts = {"facts", {"name", "value"}};

// Simulated devices. A lone workspace keeps them in a file of their own.
inline const Table kSimulated = {"simulated", {"name", "state", "faults", "calls", "busy_until"}};

// Empty if it is not known.
std::string fact(Sql& sql, std::string_view name);

// Within a transaction.
void set_fact(Sql& sql, std::string_view name, std::string_view value);

}  // namespace interlock::store
