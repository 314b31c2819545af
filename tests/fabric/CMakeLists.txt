interlock_test(fabric interlock::fabric)
