cmake_minimum_required(VERSION 3.25)
project(Interlock VERSION 0.1.0 LANGUAGES CXX)

option(INTERLOCK_TESTS "Build the tests and benchmarks" OFF)

include(cmake/toolchain.cmake)
include(cmake/folders.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)

# The program finds its Python package at ../share/interlock/python, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/interlock)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/share/interlock/python SYMBOLIC)

add_precompiled_headers(common_headers)

# What the C++ API, interlock::client, is made of. Another project that includes this one gets only these.
set(api_folders base http workspace client)
if(NOT PROJECT_IS_TOP_LEVEL)
  foreach(folder IN LISTS api_folders)
    add_subdirectory(src/${folder})
  endforeach()
  return()
endif()

find_package(PkgConfig REQUIRED)
add_folders(src)
add_subdirectory(packaging)

if(INTERLOCK_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
  # Tests spend their time in the libraries, so optimising the tests' own code only slows the build.
  add_precompiled_headers(test_headers <gmock/gmock.h> <gtest/gtest.h>)
  target_compile_options(test_headers PUBLIC -O0)
  add_custom_target(benchmarks)
  add_folders(tests)
  add_folders(bench)
endif()
