cmake_minimum_required(VERSION 3.25)
project(Upgrade LANGUAGES CXX)

set(INTERLOCK_GIT "" CACHE STRING "Build the API from this repository, in place of an installed package")
set(INTERLOCK_GIT_TAG main CACHE STRING "The commit to take from it")

if(INTERLOCK_GIT)
  include(FetchContent)
  FetchContent_Declare(Interlock GIT_REPOSITORY ${INTERLOCK_GIT} GIT_TAG ${INTERLOCK_GIT_TAG})
  FetchContent_MakeAvailable(Interlock)
else()
  find_package(Interlock 0.1 REQUIRED)
endif()

add_executable(upgrade upgrade.cpp)
target_link_libraries(upgrade PRIVATE interlock::client)
