interlock_test(config interlock::config)
