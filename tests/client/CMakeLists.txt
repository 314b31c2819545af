interlock_test(client interlock::client)
add_dependencies(client_test interlock)
