"""A push to several devices holds on all or on none, whatever fails."""

import contextlib
import sys
import time

import pytest
from netconfd import NETCONF, pump
from workspace import wait_until

SPEED_UP = "net = Network('r.'); net.config.set('/pump/speed', 50); net.apply(f_push)"

# Stands between ssh and the server's sessions. While the file `hold` has a port and some text, the first
# message to that port with that text waits.
GATE = """
import os, subprocess, sys, time
def held(message):
    try:
        return all(part in message for part in open("hold").read().split())
    except FileNotFoundError:
        return False
ssh = subprocess.Popen(["/usr/bin/ssh", *sys.argv[1:]], stdin=subprocess.PIPE, bufsize=0)
server = os.getppid()
while data := os.read(0, 1 << 20):
    while held(f"{sys.argv} {data}"):
        open("holding", "w").close()
        time.sleep(0.02)
        if os.getppid() != server:
            ssh.kill()
            sys.exit()
    ssh.stdin.write(data)
ssh.stdin.close()
"""


@contextlib.contextmanager
def stopped_at(workspace, monkeypatch, port, text, script=SPEED_UP):
    """Starts the script, and runs the block while its message with that text has not reached the device."""
    workspace.cli("stop")
    workspace.write("bin/ssh", f"#!{sys.executable} -S{GATE}").chmod(0o755)
    monkeypatch.setenv("PATH", str(workspace.path / "bin"), prepend=":")
    workspace.write("hold", f"-p{port} {text}")
    child = workspace.start("--json", "run", workspace.script(script))
    wait_until((workspace.path / "holding").exists, "the message")
    try:
        yield child
    finally:
        (workspace.path / "hold").unlink(missing_ok=True)


def speeds(netconfd, *indexes):
    return [netconfd.values(index, "speed") for index in indexes]


def last_task(workspace):
    """Waits for recovery."""

    def settled():
        task = max(workspace.json("task", "list")["tasks"], key=lambda task: task["id"])
        return task["state"] != "running" and "progress" not in task and task

    return wait_until(settled, "recovery")


@pytest.mark.parametrize("indexes", [(0, 1, 2), (0, 3, 4)], ids=["alike", "mixed"])
def test_when_the_third_refuses_all_stay_as_they_were(network, netconfd, indexes):
    workspace = network(*indexes)
    netconfd.by_hand(indexes[2], pump("<limit>10</limit>"))
    first = [netconfd.running(index) for index in indexes]
    task = workspace.run(SPEED_UP, status=1)
    assert task["state"] == "rolled-back"
    assert f"r{indexes[2]}: the device refused" in task["failure"]["message"]
    assert [netconfd.running(index) for index in indexes] == first
    # A commit that was cancelled needs no restoring.
    undone = [
        device
        for step in workspace.json("task", "show", task["id"])["steps"]
        if "undoes" in step
        for device in step["devices"]
    ]
    assert [device.get("commands", "") for device in undone if device["name"] == "r0"][0] == ""

    netconfd.by_hand(indexes[2], pump("<limit>60</limit>"))  # So no lock was left.
    workspace.run(SPEED_UP)
    workspace.kill_server()
    assert speeds(netconfd, *indexes) == [["50"]] * 3


def test_somebody_elses_pending_edit_is_neither_committed_nor_lost(network, netconfd):
    workspace = network(0, 1)
    netconfd.client(1).edit_config(f"<config xmlns='{NETCONF}'>{pump('<note>mine</note>')}</config>")
    assert "someone else" in workspace.run(SPEED_UP, status=1)["failure"]["message"]
    assert speeds(netconfd, 0, 1) == [[], []]
    assert (netconfd.values(1, "note"), netconfd.values(1, "note", "candidate")) == ([], ["mine"])
    netconfd.client(1).discard_changes()


def test_killed_before_its_decision(network, netconfd, monkeypatch):
    workspace = network(0, 3, 4)
    first = [netconfd.running(index) for index in (0, 3, 4)]
    with stopped_at(workspace, monkeypatch, netconfd.sshd.ports[4], "<confirmed/>"):
        wait_until(lambda: speeds(netconfd, 0, 3, 4) == [["50"], ["50"], []])
        workspace.kill_server()
        wait_until(lambda: netconfd.running(0) == first[0], "the device's own revert")
    assert "push" not in [undo["op"] for undo in last_task(workspace)["rollback"]]
    assert [netconfd.running(index) for index in (0, 3, 4)] == first


def test_killed_after_its_decision(network, netconfd, monkeypatch):
    workspace = network(0, 1, 2)
    with stopped_at(workspace, monkeypatch, netconfd.sshd.ports[2], "<commit/>"):
        workspace.kill_server()
        wait_until(lambda: speeds(netconfd, 2) == [[]], "the device's own revert")
    assert last_task(workspace)["state"] == "held"
    wait_until(lambda: speeds(netconfd, 0, 1, 2) == [["50"]] * 3, "recovery to complete the push")
    workspace.cli("task", "release", last_task(workspace)["id"])
    workspace.cli("device", "check")
    workspace.kill_server()
    assert speeds(netconfd, 0, 1, 2) == [["50"]] * 3


def test_a_device_that_reverts_before_the_decision_is_sent_the_change_again(network, netconfd, monkeypatch):
    workspace = network(0, 1, confirm_timeout=1)
    with stopped_at(workspace, monkeypatch, netconfd.sshd.ports[1], "<confirmed/>") as child:
        # netconfd looks at its timer only after a second with no request.
        wait_until(lambda: time.sleep(1.2) or speeds(netconfd, 0) == [[]], "the device's own revert")
        (workspace.path / "hold").unlink()
        workspace.finish(child)
    workspace.kill_server()
    assert speeds(netconfd, 0, 1) == [["50"]] * 2


def test_a_timeout_after_sending_is_unknown_and_then_undone(network, netconfd, monkeypatch):
    workspace = network(0, 1)
    workspace.cli("device", "sync-from")
    script = SPEED_UP.replace("f_push", "f_push, timeout=3")
    with stopped_at(workspace, monkeypatch, netconfd.sshd.ports[1], "<confirmed/>", script) as child:
        assert "r1: outcome unknown" in workspace.finish(child, status=1).stderr
    assert speeds(netconfd, 0, 1) == [[], []]
