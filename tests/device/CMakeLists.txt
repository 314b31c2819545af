interlock_test(device interlock::device)
