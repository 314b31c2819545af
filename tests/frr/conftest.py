"""Three routers in a triangle, configured by hand. Interlock has never seen what they run."""

import pytest
from labs import Lab
from workspace import wait_until

BY_HAND = """
interface lo
 ip address 10.0.0.{n}/32
exit
interface {a_port}
 description wired in 2019
 ip address {a_address}/31
 ip ospf cost 7
exit
interface {b_port}
 ip address {b_address}/31
exit
ip route 192.0.2.0/24 blackhole
ip prefix-list LOOPBACKS seq 10 permit 10.0.0.0/24 ge 32
bgp community-list standard GOLD seq 5 permit 65000:1
route-map IN permit 10
 match ip address prefix-list LOOPBACKS
 set local-preference 150
exit
route-map IN permit 20
exit
router ospf
 ospf router-id 10.0.0.{n}
 network 10.0.0.{n}/32 area 0
exit
router bgp 6500{n}
 bgp router-id 10.0.0.{n}
 bgp bestpath as-path multipath-relax
 timers bgp 30 90
 neighbor CORE peer-group
 neighbor CORE remote-as external
 neighbor CORE timers connect 1
 neighbor {a_peer} peer-group CORE
 neighbor {b_peer} peer-group CORE
 neighbor 192.0.2.9 remote-as 64999
 neighbor 192.0.2.9 shutdown
 neighbor 192.0.2.9 password typed-by-hand
 address-family ipv4 unicast
  network 10.0.0.{n}/32
  network {shared}
  neighbor CORE route-map IN in
 exit-address-family
 address-family ipv6 unicast
  neighbor CORE activate
"""


@pytest.fixture(scope="session")
def triangle(tmp_path_factory):
    """Router n's port to router m is eth<m>. r2 and r3 both announce 198.51.100.0/24."""
    lab = Lab(tmp_path_factory.mktemp("frr") / "a folder with spaces")
    try:
        lab.add_devices({f"r{n}": {} for n in (1, 2, 3)},
                        [(f"r{a}", f"eth{b}", f"r{b}", f"eth{a}") for a, b in ((1, 2), (1, 3), (2, 3))])
        lab.cli("lab", "up", "--bare")
        for n in (1, 2, 3):
            fields = {"n": n, "shared": "10.0.0.1/32" if n == 1 else "198.51.100.0/24"}
            for side, m in zip("ab", sorted({1, 2, 3} - {n})):
                subnet = f"10.{min(n, m)}.{max(n, m)}"
                fields.update({f"{side}_port": f"eth{m}", f"{side}_address": f"{subnet}.{int(n > m)}",
                               f"{side}_peer": f"{subnet}.{int(n < m)}"})
            lab.shell(f"r{n}", "ip route add blackhole 198.51.100.0/24" if n > 1 else "true")
            lab.by_hand(f"r{n}", BY_HAND.format(**fields))
        wait_until(lambda: lab.next_hops("r1", "198.51.100.0/24") == ["eth2", "eth3"], "BGP")
        yield lab
    finally:
        lab.close()


@pytest.fixture
def lab(triangle):
    """The triangle, with no template, no held task and nothing pushed."""
    triangle.write("templates/linux.j2", "")
    yield triangle
    for task in triangle.tasks_in("held"):
        triangle.cli("task", "rollback", task["id"])
    triangle.write("templates/linux.j2", "")
    triangle.run("Network('r.').apply('sync_to')")
