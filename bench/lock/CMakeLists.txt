interlock_benchmark(lock interlock::schedule)
