interlock_test(atlas interlock::atlas)
