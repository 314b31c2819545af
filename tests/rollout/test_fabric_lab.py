"""Layers on real Linux routers: Slim Fly with q = 3, or with INTERLOCK_SLIM_FLY=5 the 50 routers of q = 5."""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from labs import Lab
from workspace import wait_until

Q = int(os.environ.get("INTERLOCK_SLIM_FLY", 3))
NAMES = [f"r{number:02}" for number in range(2 * Q * Q)]
SOURCES = NAMES[0], NAMES[-1]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab") / "workspace")
    try:
        lab.cli("fabric", "generate", "slimfly", "--q", Q, "-o", "slimfly.json")
        lab.cli("inventory", "import", "slimfly.json")
        lab.cli("fabric", "route", "--layers", 4, "--rho", 0.6, "-o", "first.json")
        lab.cli("fabric", "route", "--layers", 3, "--method", "overlap", "-o", "second.json")
        lab.cli("lab", "up", "--bare")
        yield lab
    finally:
        lab.close()


def targets(deployed, name):
    """The address and the DSCP value that lead to a router in each layer."""
    return list(zip(deployed["addresses"][name], deployed.get("dscp", [0] * deployed["layers"])))


def check_paths(lab, routes, deployed):
    """Compares the routers that packets record on their way with the computed paths."""
    owners = {address: name for name, addresses in deployed["addresses"].items() for address in addresses}
    varied = 0
    for destination in NAMES[1::3]:
        script = "".join(f"ping -n -R -c 1 -W 20 -Q {dscp << 2} {address}\n"
                         for address, dscp in targets(deployed, destination))
        recorded = [[owners[address] for address in record.split()]
                    for record in re.findall(r"RR:([\s\d.]+)", lab.shell(NAMES[0], script))]
        taken = [names[:names.index(destination) + 1] for names in recorded]
        assert taken == lab.json("fabric", "path", routes, NAMES[0], destination)["paths"]
        varied += len(set(map(tuple, taken))) > 1
    assert varied > len(NAMES[1::3]) / 2


@contextlib.contextmanager
def no_packet_lost(lab, deployed):
    probe = Path(__file__).with_name("fabric_probe.py").read_text()
    probes = [subprocess.Popen(
        [os.environ["INTERLOCK"], "lab", "exec", source, "/usr/bin/python3", "-c", probe,
         *(f"{address}/{dscp}" for name in NAMES if name != source
           for address, dscp in targets(deployed, name))],
        cwd=lab.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for source in SOURCES]
    try:
        assert all(child.stdout.readline() == "sending\n" for child in probes)
        yield
    finally:
        counts = [[int(count) for count in child.communicate(timeout=60)[0].split()] for child in probes]
    print("sent and answered:", counts)
    assert all(sent == answered > 4 * len(NAMES) for sent, answered in counts), counts


def kernel_state(lab, name):
    return lab.shell(name, "ip -4 route show table all; ip -4 rule; ip -4 address show lo; nft list ruleset")


def test_layers_by_dscp_change_and_roll_back_under_traffic(lab):
    bare = kernel_state(lab, NAMES[1])
    first = lab.json("fabric", "deploy", "first.json")["fabric"]
    check_paths(lab, "first.json", first)
    deployed = kernel_state(lab, NAMES[1])

    # One router fails the third time that it is changed, after its routes have been.
    lab.shell(NAMES[2], """
        cd /usr/sbin; mv nft nft.real
        echo '#!/bin/sh
            echo >> /run/calls; [ $(wc -l < /run/calls) != 3 ] && exec /usr/sbin/nft.real "$@"' > nft
        chmod +x nft""")
    with no_packet_lost(lab, first):
        held = lab.json("fabric", "deploy", "second.json", status=4)
        assert kernel_state(lab, NAMES[1]) != deployed
        lab.cli("task", "rollback", held["id"])
        assert kernel_state(lab, NAMES[1]) == deployed
        second = lab.json("fabric", "deploy", "second.json")["fabric"]
    check_paths(lab, "second.json", second)

    # A lab's kernel keeps rules and nftables across a reboot, as no real one does.
    deployed = kernel_state(lab, NAMES[1])
    lab.shell(NAMES[1], "nft flush ruleset; ip rule del priority 7714; touch /run/up; reboot", status=None)
    wait_until(lambda: lab.cli("lab", "exec", NAMES[1], "sh", "-c", "test ! -e /run/up && nft list ruleset",
                               status=None).stdout, "the router to boot")
    wait_until(lambda: kernel_state(lab, NAMES[1]) == deployed, "the layers to be back")

    lab.cli("fabric", "withdraw", ".*")
    assert kernel_state(lab, NAMES[1]) == bare
    assert lab.shell(NAMES[1], "find /etc -name 'interlock-fabric*'") == ""


@pytest.mark.parametrize("spoil, mend, message", [
    ("echo 1 > /proc/sys/net/ipv4/conf/eth2/rp_filter", "echo 0 > /proc/sys/net/ipv4/conf/eth2/rp_filter",
     "eth2 has a strict rp_filter"),
    ("ip route add 10.128.7.0/25 dev eth1; ip route add 10.128.3.0/24 dev eth1",
     "ip route del 10.128.7.0/25", "other routes within 10.128.0.0/10")])
def test_a_router_that_is_not_ready_stops_it_before_any_change(lab, spoil, mend, message):
    lab.shell(NAMES[3], spoil)
    task = lab.json("fabric", "deploy", "first.json", status=1)
    lab.shell(NAMES[3], mend)
    assert task["state"] == "aborted" and message in json.dumps(task)


def test_layers_by_address(lab):
    task = lab.json("fabric", "deploy", "second.json", "--select", "address")
    check_paths(lab, "second.json", task["fabric"])


def test_a_value_of_the_attribute_never_becomes_a_command(lab):
    lab.cli("fabric", "deploy", "second.json", "--select", "address")
    planted = r"\0040".join(["1\nrule 7715", "proto", r"177\nlink", "add", "planted", "type", "veth", "#"])
    lab.run(f"""
        router = Network({NAMES[1]!r})
        fabric = router.get("fabric")[{NAMES[1]!r}]
        router.set_all("fabric", fabric | {{"neighbours": fabric["neighbours"] | {{"lo": {planted!r}}}}})
        router.apply("fabric")
        """, "--on-failure", "rollback", status=1)
    assert "planted" not in lab.shell(NAMES[1], "ip link")
