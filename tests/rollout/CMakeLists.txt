interlock_test(rollout interlock::rollout)
