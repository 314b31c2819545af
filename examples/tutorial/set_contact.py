"""Notes on every router whom to call: CONTACT."""

import sys

from interlock import Network, f_push

routers = Network(r"r\d+")
routers.set("contact", sys.argv[1])
routers.apply(f_push)
