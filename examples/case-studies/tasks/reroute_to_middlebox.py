"""Sends what a switch has for a prefix through a middlebox: SWITCH PREFIX MIDDLEBOX_ADDRESS."""

import sys

from interlock import Network, f_ping_test, f_push

switch, prefix, middlebox = Network(sys.argv[1]), sys.argv[2], sys.argv[3]
switch.apply(f_ping_test, target=middlebox)
detours = switch.get("detours")
switch.set("detours", {name: {**(old or {}), prefix: middlebox} for name, old in detours.items()})
switch.apply(f_push)
