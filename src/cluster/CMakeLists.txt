find_package(OpenSSL REQUIRED)
interlock_library(cluster interlock::region interlock::remote interlock::rules interlock::upkeep interlock::workspace
                  OpenSSL::Crypto)
