"""Sets the MTU of a region: interlock run set_mtu.py PATTERN BYTES"""

import sys

from interlock import Network, f_push

pattern, mtu = sys.argv[1:]
switches = Network(pattern)
switches.set("mtu", int(mtu))
switches.apply(f_push)
