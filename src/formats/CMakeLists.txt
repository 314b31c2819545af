find_package(LibXml2 REQUIRED)
interlock_library(formats interlock::base interlock::network)
target_link_libraries(interlock_formats PRIVATE LibXml2::LibXml2)
