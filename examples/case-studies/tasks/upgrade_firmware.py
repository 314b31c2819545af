"""Changes the firmware that switches are configured for, and tests them out of service: SWITCHES VERSION."""

import sys

from interlock import Network, f_alloc_ip, f_dealloc_ip, f_drain, f_optic_test, f_ping_test, f_push, f_undrain

switches = Network(sys.argv[1])
switches.apply(f_drain, quiet=True)
switches.set("firmware", sys.argv[2])
switches.set("firmware_image", f"images/{sys.argv[2]}.bin")
switches.apply(f_push)
switches.apply(f_alloc_ip)
switches.apply(f_optic_test)
switches.apply(f_ping_test)
switches.apply(f_dealloc_ip)
switches.apply(f_undrain)
