find_package(LibXml2 REQUIRED)

interlock_library(service interlock::engine interlock::netconf interlock::remote interlock::tree)
target_link_libraries(interlock_service PRIVATE LibXml2::LibXml2)

# The program carries the YANG modules that packages import.
file(GLOB modules CONFIGURE_DEPENDS modules/*.yang)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(READ ${module} text)
  string(APPEND embedded "{\"${name}\", R\"yang(${text})yang\"},\n")
endforeach()
configure_file(modules/modules.cpp.in modules.cpp @ONLY)
target_sources(interlock_service PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/modules.cpp)
