"""Links a host to every three routers, and describes the P4 switch on each such port."""

from interlock import Network

routers = Network(r"r\d+")
network = Network(r"r\d+|host\d+", create=True)
for number, router in enumerate(routers.devices):
    host = f"host{number // 3}"
    if host not in network.devices:
        network.add(host)
    network.links.add(router, "host", host, router)

routers.set("device_type", "router")
routers.set("p4_program", "programs/wire.p4")
routers.set("p4_line_rate", "10G")
routers.set("p4_frame_size", 1500)
