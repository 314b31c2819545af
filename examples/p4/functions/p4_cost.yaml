# Asks the gate what it would say to f_upgrade, and reaches no device.
kind: test
