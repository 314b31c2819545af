"""Upgrades switches one at a time, each with a reboot while it is drained: SWITCHES VERSION."""

import sys

from interlock import Network, f_drain, f_ping_test, f_push, f_undrain, f_upgrade

region = Network(sys.argv[1])
for name, version in region.get("firmware").items():
    if version == sys.argv[2]:
        continue
    switch = Network([name])
    switch.apply(f_drain, quiet=True)
    switch.set("firmware", sys.argv[2])
    switch.apply(f_upgrade)
    switch.apply(f_push)
    switch.apply(f_ping_test)
    switch.apply(f_undrain)
