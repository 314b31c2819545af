"""The paper's case studies, as examples/case-studies has them, with traffic flowing.

They run on a small fat tree. INTERLOCK_FAT_TREE=6 gives the paper's 45 routers.
"""

import os
import subprocess

import pytest
from labs import Lab
from workspace import wait_until

K = int(os.environ.get("INTERLOCK_FAT_TREE", 4))
SWITCH = "pod0.agg0"
POD = r"pod0\..*"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab") / "workspace")
    try:
        lab.copy_case_studies(K)
        if K == 4:
            lab.run(r"extra = Network(r'pod[23]\..*'); extra.remove(*extra.devices)")
        lab.cli("lab", "up")
        yield lab
    finally:
        lab.close()


def start(lab, task, *arguments):
    return lab.start("--json", "run", f"tasks/{task}.py", *arguments)


def run(lab, task, *arguments, status=0):
    return lab.finish(start(lab, task, *arguments), status)


def turn_down_a_link(lab):
    """One from the switch to the core, with no packet lost."""
    lab.run(f"""
        ends = Network([{SWITCH!r}, 'core0'])
        ends.apply(f_drain)
        ends.set('LINK_STATUS', 'DOWN')
        ends.apply(f_push)
        ends.apply(f_undrain)
        """)


def is_loading(lab):
    return "blackhole" in lab.on(SWITCH, "ip", "rule")


def test_an_upgrade_and_a_turn_up_of_one_switch_lose_nothing(lab):
    def carries_traffic():
        [row] = lab.json("lab", "traffic", "--watch", SWITCH, "--seconds", 0.1)["intervals"]
        return row["forwarded"][SWITCH] > 0

    turn_down_a_link(lab)
    wait_until(carries_traffic, "the neighbours to use the switch again")
    with lab.traffic("--watch", SWITCH, "--interval", 0.25) as report:
        upgrade = start(lab, "upgrade_data_plane", SWITCH.replace(".", r"\."), "ecmp-2")
        wait_until(lambda: is_loading(lab) or upgrade.poll() is not None, "the upgrade to be under way")
        turn_up = start(lab, "turn_up_links", r"pod0\.agg0|core0")
        lab.finish(upgrade)
        assert "wait" in lab.finish(turn_up).stderr
        wait_until(carries_traffic, "the neighbours to use the switch again")
    assert lab.on(SWITCH, "cat", "/etc/data-plane") == "ecmp-2\n"
    assert "shutdown" not in lab.running(SWITCH)
    forwarded = [row["forwarded"][SWITCH] for row in report["intervals"]]
    assert forwarded[0] > 0 and 0 in forwarded
    assert report["sent"] > 0 and report["lost"] == 0


def test_the_same_commands_without_the_engine_lose_packets(lab):
    bgp = f"router bgp {lab.attributes()[SWITCH]['lab']['asn']}\n"
    far = lab.attributes()["pod1.host0"]["lab"]["address"]
    with lab.traffic() as report:
        lab.by_hand(SWITCH, bgp + "bgp graceful-shutdown")
        wait_until(lambda: len(lab.next_hops("pod0.tor0", far)) < K // 2, "the drain")
        lab.shell(SWITCH, "ip rule add priority 1 not iif lo blackhole")
        lab.by_hand(SWITCH, bgp + "no bgp graceful-shutdown")  # The turn-up's last step.
        wait_until(lambda: len(lab.next_hops("pod0.tor0", far)) == K // 2, "the undrain")
        lab.shell(SWITCH, "sleep 0.3; ip rule del priority 1")
    assert report["lost"] > 0


def test_tasks_on_a_pod_a_tier_and_the_whole_network_overlap_without_loss(lab):
    with lab.traffic() as report:
        tasks = [start(lab, "upgrade_firmware", r"pod\d\.agg1", "1.1"),
                 start(lab, "change_state", POD, "AUDITED"),
                 start(lab, "deny_list", r"pod\d\.agg\d", "203.0.113.0/24"),
                 start(lab, "activate", ".*"),
                 start(lab, "ping_test", "core.*"),
                 start(lab, "test_link", "pod1.agg0", "core0")]
        for task in tasks:
            lab.finish(task)
    assert report["sent"] > 0 and report["lost"] == 0
    running = lab.running("pod1.agg1")
    assert "firmware 1.1" in running and "203.0.113.0/24 blackhole" in running


def test_a_detour_and_a_deny_list_change_where_traffic_goes(lab):
    far = lab.attributes()["pod1.host0"]["lab"]["address"]
    middlebox = lab.on("pod0.agg1", "ip", "-4", "-brief", "address", "show", "eth1").split()[2][:-3]
    run(lab, "reroute_to_middlebox", r"pod0\.tor0", f"{far}/32", middlebox)
    wait_until(lambda: lab.next_hops("pod0.tor0", far) == ["eth2"], "the detour")
    run(lab, "deny_list", r"pod0\.agg1", f"{far}/32")
    wait_until(lambda: "blackhole" in lab.on("pod0.agg1", "ip", "route", "show", far), "the deny list")
    report = lab.json("lab", "traffic", "pod0.tor0", "pod1.host0", "pod0.tor0", "pod1.host1",
                      "--seconds", 0.2)
    assert [pair["received"] > 0 for pair in report["pairs"]] == [False, True]
    lab.run(f"p = Network({POD!r}); p.set('detours', None); p.set('deny_list', None); p.apply(f_push)")


def test_an_os_upgrade_reboots_and_loses_nothing(lab):
    lab.on("core1", "touch", "/run/before-reboot")
    with lab.traffic() as report:
        run(lab, "upgrade_os", "core1", "2.0")
    lab.shell("core1", "[ ! -e /run/before-reboot ] && grep -x 2.0 /etc/firmware")
    assert report["sent"] > 0 and report["lost"] == 0


def test_the_firmware_task_rolls_back_from_each_step(lab):
    """Each switch fails after a step of its own, so they can all fail at once."""
    source = (lab.path / "tasks/upgrade_firmware.py").read_text().replace(", quiet=True", "")
    lines = source.splitlines()
    steps = [number for number, line in enumerate(lines) if line.startswith("switches.")]
    switches = list(lab.attributes(r"core.*|pod[01]\.(agg|tor).*"))[:len(steps)]

    def state():
        return [(lab.running(name), lab.on(name, "ip", "-4", "address", "show", "lo")) for name in switches]

    before, attributes = state(), lab.attributes()
    children = []
    for step, name in zip(steps, switches, strict=True):
        script = lab.write(f"fail{step}.py", "\n".join([*lines[:step + 1], "raise SystemExit('injected')"]))
        children.append(lab.start("run", "--on-failure", "rollback", script, name.replace(".", r"\."), "6.6"))
    for child in children:
        result = lab.finish(child, 1)
        assert "injected" in result.stdout + result.stderr
    assert len(lab.tasks_in("rolled-back")) == len(steps)
    assert (state(), lab.attributes()) == (before, attributes)


def test_a_lab_leaves_nothing_behind_even_after_a_crash(tmp_path):
    def machine():
        return [subprocess.run(command, capture_output=True, text=True, shell=True).stdout
                for command in ("ip -brief link", "ls -l /etc/frr /usr/local/sbin", "getent passwd root")]

    lab = Lab(tmp_path / "workspace")
    try:
        own = {"a": {"connection": {"driver": "sim"}}, "b": {"driver": "sim"}}
        lab.add_devices(own, [("a", "", "b", "")])
        before = machine()
        lab.cli("lab", "up", "--bare")
        assert machine() == before
        init = (lab.path / ".interlock/lab/nodes/a/init").read_text().split()[0]
        os.kill(int((lab.path / ".interlock/lab/keeper").read_text().split()[0]), 9)
        wait_until(lambda: not os.path.exists(f"/proc/{init}"), "the nodes to end")
        wait_until(lambda: lab.cli("lab", "up", "--bare", status=None).returncode == 0, "a new lab")
        lab.cli("exec", "a", "show version")
        lab.cli("lab", "down")
        assert (machine(), lab.attributes()) == (before, own)
        assert not (lab.path / ".interlock/lab").exists()
    finally:
        lab.close()
