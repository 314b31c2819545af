interlock_library(cli interlock::base)
foreach(folder client fabric p4 planner rollout service sfp workflow formats importer lab network region schedule server workspace yang)
  target_link_libraries(interlock_cli PUBLIC interlock::${folder})
endforeach()
set_source_files_properties(program.cpp PROPERTIES COMPILE_DEFINITIONS INTERLOCK_VERSION="${PROJECT_VERSION}")

add_executable(interlock main.cpp)
target_link_libraries(interlock PRIVATE interlock::cli)

# Fleet-wide work is mostly small allocations. The sanitizers bring an allocator of their own.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  target_link_options(interlock PRIVATE -Wl,--push-state,--no-as-needed,-lmimalloc,--pop-state)
endif()
