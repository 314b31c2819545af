interlock_test(remote interlock::remote)
