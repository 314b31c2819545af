# find_package(Interlock) gives the target interlock::client, which is the API in <interlock/interlock.hpp>.
include(CMakeFindDependencyMacro)
find_dependency(OpenSSL)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(nlohmann_json)
include(${CMAKE_CURRENT_LIST_DIR}/InterlockTargets.cmake)
