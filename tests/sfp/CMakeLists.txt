interlock_test(sfp interlock::sfp)
