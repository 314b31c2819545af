interlock_benchmark(task interlock::client)
