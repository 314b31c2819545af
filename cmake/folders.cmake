# Adds each folder of `parent` that has a CMakeLists.txt.
function(add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Compiles the sources of each folder eight to a translation unit. Most of a file's time goes into templates that its
# neighbours instantiate too, and eight are still quick to compile again after a change.
function(compile_in_batches target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    list(LENGTH seen_in_${name} count)
    list(APPEND seen_in_${name} ${source})
    math(EXPR batch "${count} / 8")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}${batch})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# Keeps sources out of the batches. The simulation has the linker replace some of their functions, which it can do
# only for calls from another translation unit.
function(replaced_in_simulation)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# The library interlock::NAME, from the sources under the current folder, linked to ARGN.
# Its headers are reached through a link that only its dependents have on their include path, so a file that
# includes from a folder that it does not depend on fails to compile.
function(interlock_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(interlock_${name} STATIC ${sources})
  add_library(interlock::${name} ALIAS interlock_${name})
  set_target_properties(interlock_${name} PROPERTIES EXPORT_NAME ${name} INTERFACE_COMPILE_FEATURES cxx_std_20)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/headers)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/headers/${name} SYMBOLIC)
  target_include_directories(interlock_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/headers>)
  target_link_libraries(interlock_${name} PUBLIC ${ARGN})
  target_precompile_headers(interlock_${name} REUSE_FROM common_headers)
  compile_in_batches(interlock_${name})
endfunction()

# The GoogleTest program NAME_test, from the sources in the current folder, linked to ARGN.
function(interlock_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${ARGN} gmock gtest gtest_main)
  target_precompile_headers(${name}_test REUSE_FROM test_headers)
  compile_in_batches(${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

# The Google Benchmark program NAME_bench, from the sources in the current folder, linked to ARGN.
function(interlock_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_bench EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name}_bench PRIVATE ${ARGN} benchmark::benchmark_main)
  add_dependencies(benchmarks ${name}_bench)
endfunction()
