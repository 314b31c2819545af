interlock_test(store interlock::store)
