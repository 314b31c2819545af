"""Checks that a region is healthy, activates its devices and links, and checks the result: REGION."""

import sys

from interlock import Network, f_health, f_optic_test, f_ping_test, f_push

region = Network(sys.argv[1])
region.apply(f_health)
region.set("DEVICE_STATUS", "ACTIVE")
region.set("LINK_STATUS", "UP")
region.apply(f_push)
region.apply(f_optic_test)
region.apply(f_ping_test)
