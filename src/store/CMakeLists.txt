find_package(SQLite3 REQUIRED)
interlock_library(store interlock::network SQLite::SQLite3)
