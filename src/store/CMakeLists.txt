find_package(SQLite3 REQUIRED)
pkg_check_modules(libpq REQUIRED libpq)
interlock_library(store interlock::network SQLite::SQLite3)
target_include_directories(interlock_store SYSTEM PRIVATE ${libpq_INCLUDE_DIRS})
