"""Replaces the P4 program of routers, with the traffic moved away meanwhile: ROUTERS PROGRAM.p4."""

import sys

from interlock import Network, f_drain, f_undrain, f_upgrade

routers = Network(sys.argv[1])
routers.set("p4_program", sys.argv[2])  # First, so that a program over budget is refused before the drain.
routers.apply(f_drain, quiet=True)
routers.apply(f_upgrade)
routers.apply(f_undrain)
