interlock_test(service interlock::service)
