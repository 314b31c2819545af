"""Adds a fat tree to the inventory: `interlock run fat_tree.py [K]`, with K = 6 by default.

It has K pods of K/2 ToR and K/2 aggregation switches, and (K/2)^2 core switches. Each ToR has a host, which
also has a link to the pod's next ToR, so any one switch can be taken out.
"""

import sys
from collections import Counter

from interlock import Network

k = int(sys.argv[1]) if len(sys.argv) > 1 else 6
half = k // 2
roles = {f"core{core}": "core" for core in range(half * half)}
links = []
for pod in range(k):
    for here in range(half):
        roles.update({f"pod{pod}.{role}{here}": role for role in ("agg", "tor", "host")})
        for there in range(half):
            links.append((f"pod{pod}.tor{here}", f"pod{pod}.agg{there}"))
            links.append((f"pod{pod}.agg{here}", f"core{here * half + there}"))
        for tor in sorted({here, (here + 1) % half}):
            links.append((f"pod{pod}.host{here}", f"pod{pod}.tor{tor}"))

net = Network(list(roles), create=True)
net.add({name: {"role": role, "platform": "linux", "firmware": "1.0", "data_plane": "ecmp-1"}
         for name, role in roles.items()})
ports: Counter[str] = Counter()
for a_end, z_end in links:
    ports.update([a_end, z_end])
    net.links.add(a_end, f"eth{ports[a_end]}", z_end, f"eth{ports[z_end]}")
net.set("LINK_STATUS", "UP")
