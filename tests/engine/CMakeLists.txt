interlock_test(engine interlock::engine interlock::sim)
