find_package(OpenSSL REQUIRED)
interlock_library(http interlock::base)
target_link_libraries(interlock_http PRIVATE OpenSSL::SSL)
