interlock_test(rules interlock::rules)
