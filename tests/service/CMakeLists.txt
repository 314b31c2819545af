interlock_test(service interlock::service)

add_library(crash_at_sync MODULE preload/crash_at_sync.cpp)
