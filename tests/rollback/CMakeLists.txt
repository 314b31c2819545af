interlock_test(rollback interlock::rollback)
