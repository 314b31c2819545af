interlock_library(cli interlock::base interlock::client interlock::fabric interlock::p4 interlock::planner
                  interlock::rollout interlock::service interlock::sfp interlock::workflow interlock::formats
                  interlock::importer interlock::lab interlock::network interlock::region interlock::schedule
                  interlock::server interlock::workspace interlock::yang)
set_source_files_properties(program.cpp PROPERTIES COMPILE_DEFINITIONS INTERLOCK_VERSION="${PROJECT_VERSION}")

add_executable(interlock main.cpp)
target_link_libraries(interlock PRIVATE interlock::cli)

# Fleet-wide work is mostly small allocations. The sanitizers bring an allocator of their own.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  target_link_options(interlock PRIVATE -Wl,--push-state,--no-as-needed,-lmimalloc,--pop-state)
endif()
