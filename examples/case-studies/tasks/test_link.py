"""Gives the ends of a link test addresses, pings across it, and takes them away: DEVICE DEVICE.

The locks keep another run from taking away this one's addresses.
"""

import sys

from interlock import Network, f_alloc_ip, f_dealloc_ip, f_ping_test

ends = Network(sys.argv[1:3])
link = next(iter(ends.get("LINK_STATUS")))
test = {"interface": {link.a_end: link.a_port, link.z_end: link.z_port},
        "address": {link.a_end: "198.18.0.0/31", link.z_end: "198.18.0.1/31"}}
ends.apply(f_alloc_ip, **test)
ends.apply(f_ping_test, target={link.a_end: "198.18.0.1", link.z_end: "198.18.0.0"})
ends.apply(f_dealloc_ip, **test)
