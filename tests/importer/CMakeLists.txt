interlock_test(importer interlock::importer)
