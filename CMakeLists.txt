cmake_minimum_required(VERSION 3.25)
project(Interlock VERSION 0.1.0 LANGUAGES CXX)

option(INTERLOCK_TESTS "Build the tests and benchmarks" OFF)

include(cmake/toolchain.cmake)
include(cmake/folders.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# The program finds its Python package at ../share/interlock/python, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/interlock)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/share/interlock/python SYMBOLIC)

add_precompiled_headers(common_headers)
add_folders(src)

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
