interlock_test(cluster interlock::cluster)
