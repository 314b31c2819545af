interlock_test(lab interlock::lab)
