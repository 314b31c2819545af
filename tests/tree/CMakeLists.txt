find_package(LibXml2 REQUIRED)
interlock_test(tree interlock::tree LibXml2::LibXml2)
target_link_libraries(tree_test PRIVATE yang)
