interlock_test(store interlock::store)
file(GLOB sources *.cpp)
set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS INTERLOCK_SOURCE="${PROJECT_SOURCE_DIR}")
