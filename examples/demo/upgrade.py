"""Upgrades the firmware of a region: interlock run upgrade.py PATTERN VERSION"""

import sys

from interlock import (Network, f_alloc_ip, f_dealloc_ip, f_drain, f_optic_test, f_ping_test, f_push,
                       f_undrain)

pattern, version = sys.argv[1:]
switches = Network(pattern)
switches.apply(f_drain)
switches.set("firmware", version)
switches.set("firmware_image", f"images/{version}.bin")
switches.apply(f_push)
switches.apply(f_alloc_ip)
switches.apply(f_ping_test)
switches.apply(f_optic_test)
switches.apply(f_dealloc_ip)
switches.apply(f_undrain)
