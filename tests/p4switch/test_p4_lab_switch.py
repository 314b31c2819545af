"""The lab switch, between two hosts of a lab and in line on the router that joins them."""

import json
import os
import shutil
import signal

import pytest
from labs import Lab
from p4_tools import EXAMPLES
from workspace import wait_until


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path / "workspace")
    try:
        shutil.copytree(EXAMPLES, lab.path, dirs_exist_ok=True)
        yield lab
    finally:
        lab.close()


def start_switch(lab, *arguments):
    switch = lab.start(
        "lab",
        "exec",
        "r1",
        "sh",
        "-c",
        'echo $$ > /run/switch.pid; exec "$@"',
        "sh",
        os.environ["INTERLOCK"],
        "p4",
        "switch",
        "--socket",
        "r1.sock",
        *arguments,
    )
    assert switch.stderr.readline().startswith("Forwarding")
    return switch


def shown(lab):
    lab.run(
        """
        import pathlib
        pathlib.Path('shown.json').write_text(Network('chip').apply('exec', command='show')['chip'])
        """
    )
    return json.loads((lab.path / "shown.json").read_text())


def reaches(lab, address):
    return lab.cli("lab", "exec", "host1", "ping", "-c1", "-W1", address, status=None).returncode == 0


def test_a_program_is_replaced_in_line_under_traffic(lab):
    lab.add_devices(
        {"host1": {}, "host2": {}, "r1": {"p4_program": "wire.p4", "p4_budget": 6000}, "r2": {}},
        [(f"host{h}", f"eth{r}", f"r{r}", f"eth{h}") for h in (1, 2) for r in (1, 2)],
    )
    lab.cli("lab", "up", "--p4")
    lab.add_devices({"chip": {"driver": "p4switch", "p4_socket": lab.attributes("r1")["r1"]["p4_socket"]}})
    address = {name: own["lab"]["address"] for name, own in lab.attributes("host.|r1").items()}
    wait_until(
        lambda: shown(lab)["sent"] > 0 and reaches(lab, address["r1"]), "BGP to come up through the switch"
    )
    wait_until(lambda: len(lab.next_hops("host2", address["host1"])) == 2, "both routers to serve")
    wait_until(lambda: lab.next_hops("host1", address["host2"]), "a route from host1")
    with lab.traffic() as report:
        lab.cli("run", "tasks/upgrade_p4.py", "r1", "filter.p4")
        wait_until(
            lambda: "17" in shown(lab)["counters"].get("Pass.protocols", {}), "the new program to count UDP"
        )
    assert report["sent"] > 0 and report["lost"] == 0

    lab.write("no_ping.stf", "add denied protocol:1 drop()")
    held = lab.run(
        "r1 = Network('r1'); r1.set('p4_entries', 'no_ping.stf'); r1.apply(f_upgrade); raise Exception()",
        status=4,
    )
    assert not reaches(lab, address["r1"])
    lab.cli("task", "rollback", held["id"])
    assert reaches(lab, address["r1"])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_switch_comes_and_goes_without_a_running_router_noticing(lab, ending):
    def sessions():
        peers = json.loads(lab.on("r1", "vtysh", "-c", "show bgp neighbors json")).values()
        return [(peer["bgpState"], peer["connectionsDropped"]) for peer in peers]

    lab.add_devices({"host1": {}, "r1": {}}, [("host1", "eth1", "r1", "eth1")])
    lab.cli("lab", "up")
    address = lab.attributes("r1")["r1"]["lab"]["address"]
    before = sessions(), lab.on("r1", "cat", "/sys/class/net/eth1/carrier_changes")
    assert [state for state, _ in before[0]] == ["Established"]
    lab.write("no_ping.stf", "add denied protocol:1 drop()")
    lab.add_devices({"chip": {"driver": "p4switch", "p4_socket": "r1.sock", "p4_program": "filter.p4"}})
    switch = start_switch(lab, "wire.p4", "--inline", "eth1")
    wait_until(lambda: reaches(lab, address) and shown(lab)["sent"] > 0, "the switch to forward")
    second = lab.cli("lab", "exec", "r1", os.environ["INTERLOCK"], "p4", "switch", "--inline=eth1", status=2)
    assert "in line on eth1 already" in second.stderr
    lab.run("chip = Network('chip'); chip.set('p4_entries', 'no_ping.stf'); chip.apply(f_upgrade)")
    assert not reaches(lab, address)

    lab.shell("r1", f"kill -{ending.value} $(cat /run/switch.pid)")
    switch.communicate(timeout=60)
    assert (switch.returncode == 0) == (ending == signal.SIGINT)
    wait_until(lambda: reaches(lab, address), "the frames to go straight through")
    assert "p4" not in lab.on("r1", "ip", "link") + lab.on("r1", "nft", "list", "ruleset")
    assert (sessions(), lab.on("r1", "cat", "/sys/class/net/eth1/carrier_changes")) == before


def test_the_lab_starts_a_routers_switch_at_each_boot(lab):
    lab.write("no_ping.stf", "add denied protocol:1 drop()")
    lab.add_devices({"host1": {}, "r1": {}}, [("host1", "eth1", "r1", "eth1")])
    assert "p4_program" in lab.cli("lab", "up", "--p4", "--bare", status=2).stderr
    lab.run("Network('r1').set('p4_program', 'missing.p4')")
    assert "missing.p4" in lab.cli("lab", "up", "--p4", "--bare", status=1).stderr
    lab.run("Network('r1').set('p4_program', 'filter.p4')")
    lab.cli("lab", "up", "--p4", "--bare")
    lab.shell("r1", "touch /run/first; reboot", status=None)
    booted = "lab", "exec", "r1", "test", "!", "-e", "/run/first"
    wait_until(lambda: lab.cli(*booted, status=None).returncode == 0, "r1 to boot")
    for number, name in enumerate(["host1", "r1"], 1):
        lab.shell(name, f"ip address add 192.0.2.{number}/24 dev eth1")
    wait_until(lambda: reaches(lab, "192.0.2.2"), "the switch to forward")
    lab.run("r1 = Network('r1'); r1.set('p4_entries', 'no_ping.stf'); r1.apply(f_upgrade)")
    assert not reaches(lab, "192.0.2.2")
    lab.cli("lab", "down")
    assert "p4_socket" not in lab.attributes()["r1"]


def test_a_switch_alone_forwards_by_the_program_that_its_driver_loads(lab):
    lab.add_devices(
        {"host1": {}, "host2": {}, "r1": {}},
        [("host1", "eth1", "r1", "eth1"), ("host2", "eth1", "r1", "eth2")],
    )
    lab.cli("lab", "up", "--bare")
    for number in (1, 2):
        lab.shell(f"host{number}", f"ip address add 192.0.2.{number}/24 dev eth1")
    start_switch(lab, "--port", "0=eth1", "--port", "1=eth2")
    lab.add_devices({"chip": {"driver": "p4switch", "p4_socket": "r1.sock", "p4_program": "wire.p4"}})
    assert not reaches(lab, "192.0.2.2")
    lab.run("Network('chip').apply(f_upgrade)")
    wait_until(lambda: reaches(lab, "192.0.2.2"), "the hosts to reach each other")
    lab.write("faulty.stf", "add nothing a:1 b()")
    lab.run("chip = Network('chip'); chip.set('p4_entries', 'faulty.stf'); chip.apply(f_upgrade)", status=1)
    assert shown(lab)["program"] == "wire.p4"
