interlock_benchmark(region interlock::region fa)
target_include_directories(region_bench PRIVATE ${PROJECT_SOURCE_DIR})
