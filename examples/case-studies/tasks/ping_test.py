"""Pings the given addresses, or else each neighbour, from every device of a region: REGION [ADDRESS...]."""

import sys

from interlock import Network, f_ping_test

for device, answers in Network(sys.argv[1]).apply(f_ping_test, target=sys.argv[2:]).items():
    print(f"{device}: {len(answers.splitlines())} answered")
