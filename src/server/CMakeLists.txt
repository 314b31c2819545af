interlock_library(server interlock::atlas interlock::engine interlock::frr interlock::http interlock::importer interlock::netconf
                  interlock::p4switch interlock::plugin interlock::remote interlock::rollout interlock::rules
                  interlock::service interlock::cluster interlock::sim interlock::workspace interlock::yang)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/share/openapi.yaml ${PROJECT_BINARY_DIR}/share/interlock/openapi.yaml SYMBOLIC)
