"""Drops all traffic to some prefixes, throughout a region: REGION PREFIX..."""

import ipaddress
import sys

from interlock import Network, f_push

region = Network(sys.argv[1])
prefixes = {str(ipaddress.ip_network(prefix)) for prefix in sys.argv[2:]}
denied = region.get("deny_list")
region.set("deny_list", {name: sorted({*(old or []), *prefixes}) for name, old in denied.items()})
region.apply(f_push)
