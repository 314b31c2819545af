interlock_test(formats interlock::formats)
