interlock_library(p4 interlock::base)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/share/p4 ${PROJECT_BINARY_DIR}/share/interlock/p4 SYMBOLIC)
