#include "store/libpq.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace interlock::store {

void* libpq_symbol(const char* name) {
  static void* const library = ::dlopen("libpq.so.5", RTLD_LAZY);
  void* const symbol = library == nullptr ? nullptr : ::dlsym(library, name);
  if (symbol == nullptr)
    fail(Error::Kind::unavailable, "a store in PostgreSQL needs libpq 14 or later (Debian's package libpq5)");
  return symbol;
}

}  // namespace interlock::store
