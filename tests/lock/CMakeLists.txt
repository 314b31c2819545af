interlock_test(lock interlock::lock)
