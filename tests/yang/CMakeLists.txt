interlock_test(yang interlock::yang)
target_link_libraries(yang_test PRIVATE yang)
