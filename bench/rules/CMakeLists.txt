interlock_benchmark(rules interlock::rules)
