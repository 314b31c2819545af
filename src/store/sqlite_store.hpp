#pragma once

#include <memory>

#include "base/files.hpp"
#include "store/store.hpp"

namespace interlock::store {

// Opens, creates or migrates the store in `file`. A thread of its own writes all the batches that are waiting
// in one transaction, with one full sync.
std::unique_ptr<Store> open_sqlite_store(const Path& file);

}  // namespace interlock::store
