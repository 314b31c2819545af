# What `cmake --install` and `make package` hand out.

include(CMakePackageConfigHelpers)

install(TARGETS interlock DESTINATION bin COMPONENT program)
install(CODE "set(built_program $<TARGET_FILE:interlock>)" COMPONENT program)
install(SCRIPT install_data.cmake COMPONENT program)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION share/doc/interlock COMPONENT program)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/interlock COMPONENT program USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN .interlock EXCLUDE)

# Only the .deb has these, since they are of use only under /usr.
file(CREATE_LINK ../../../share/interlock/python/interlock ${CMAKE_CURRENT_BINARY_DIR}/interlock SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/interlock DESTINATION lib/python3/dist-packages
        COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ../LICENSE DESTINATION share/doc/interlock RENAME copyright COMPONENT debian EXCLUDE_FROM_ALL)
file(GLOB_RECURSE units CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/share/*.service)
install(FILES ${units} DESTINATION lib/systemd/system COMPONENT debian EXCLUDE_FROM_ALL)

list(TRANSFORM api_folders PREPEND interlock_ OUTPUT_VARIABLE api_libraries)
install(TARGETS ${api_libraries} EXPORT InterlockTargets DESTINATION lib COMPONENT cpp INCLUDES DESTINATION include)
install(DIRECTORY ../include/interlock DESTINATION include COMPONENT cpp)
install(EXPORT InterlockTargets NAMESPACE interlock:: DESTINATION lib/cmake/Interlock COMPONENT cpp)
write_basic_package_version_file(InterlockConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES InterlockConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/InterlockConfigVersion.cmake
        DESTINATION lib/cmake/Interlock COMPONENT cpp)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/generators.cmake)
set(CPACK_PACKAGE_NAME interlock)
set(CPACK_PACKAGE_FILE_NAME interlock-cpp-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Interlock project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "network changes as transactions")
set(CPACK_PACKAGE_DESCRIPTION "Runs scripts, services, planned rollouts, P4 upgrades and new routing tables
through one engine that locks, checks rules, journals and rolls back.")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "cpp, curl, libpq5, openssh-client, passwd, python3 (>= 3.11), python3-jinja2")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-netmiko")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ansible-core, frr, iproute2, iputils-ping, nftables, openssh-server")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA debian/*)
include(CPack)
