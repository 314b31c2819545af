#pragma once

#include <memory>

#include "base/files.hpp"
#include "store/sql_store.hpp"

namespace interlock::store {

// Each opens, creates or migrates the store in `file`.
std::unique_ptr<Sql> open_sqlite(const Path& file);
std::unique_ptr<SqlStore> open_sqlite_store(const Path& file);

// The file that holds a lone workspace's simulated devices. A power cut may undo its last writes.
std::unique_ptr<Sql> open_simulated(const Path& file);

}  // namespace interlock::store
