find_package(OpenSSL REQUIRED)
interlock_library(base fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(interlock_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(interlock_base PRIVATE csv yaml OpenSSL::Crypto)
