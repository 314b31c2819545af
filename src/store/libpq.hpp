#pragma once

#include <postgresql/libpq-fe.h>

namespace interlock::store {

// Throws an `unavailable` error if libpq is not installed.
void* libpq_symbol(const char* name);

}  // namespace interlock::store

// A function of libpq, as in PQ(status)(connection). The library is loaded when it is first needed: it brings
// twenty others with it, and linking them would slow the start of every command.
#define PQ(name)                                                                           \
  [] {                                                                                     \
    static const auto kFound =                                                             \
        reinterpret_cast<decltype(&PQ##name)>(interlock::store::libpq_symbol("PQ" #name)); \
    return kFound;                                                                         \
  }()
