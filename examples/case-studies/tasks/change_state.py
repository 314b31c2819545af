"""Changes the state of some devices and deploys the configuration that follows: REGION STATE."""

import sys

from interlock import Network, f_push

region = Network(sys.argv[1])
region.set("DEVICE_STATUS", sys.argv[2])
region.apply(f_push)
