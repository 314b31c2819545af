find_package(LibXml2 REQUIRED)
pkg_check_modules(libyang REQUIRED IMPORTED_TARGET libyang)

interlock_library(tree interlock::xpath interlock::yang)
target_link_libraries(interlock_tree PRIVATE LibXml2::LibXml2 PkgConfig::libyang)
