find_package(LibXml2 REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(libyang REQUIRED IMPORTED_TARGET libyang)

interlock_library(yang interlock::base)
target_link_libraries(interlock_yang PRIVATE LibXml2::LibXml2 OpenSSL::Crypto PkgConfig::libyang)
