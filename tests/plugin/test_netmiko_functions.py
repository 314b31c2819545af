"""Users' functions through the Netmiko driver, against FRR's vtysh over ssh."""

import os

import pytest
from sshd import PASSWORD, everything_kept

BY_HAND = "ip route 203.0.113.0/24 blackhole"


@pytest.fixture
def edge(real, router):
    real.add_devices({"edge": router.settings(platform="ios")})
    return real


def define(workspace, *lines):
    workspace.write("functions/change.yaml", f"kind: push\nrun: {{any: {{configure: {list(lines)}}}}}")


def assert_rollback_keeps_a_change_by_hand(workspace, router, task, first):
    router.vtysh("configure terminal", BY_HAND)
    workspace.cli("task", "rollback", task["id"])
    assert BY_HAND in router.running() and BY_HAND in router.startup()
    router.vtysh("configure terminal", "no " + BY_HAND)
    assert router.running() == first


def test_a_rollback_takes_back_only_what_the_lines_did(edge, router):
    edge.run("net = Network('edge'); net.set('ssh_key', None); net.set('password', 'secret:file:login')")
    edge.write("login", PASSWORD)
    first = router.running()
    neighbor = ["router bgp 1", "neighbor 10.0.0.2 remote-as 2", "neighbor 10.0.0.2 password {{ args.key }}"]
    routes = ["ip route 10.9.0.1/16 blackhole", "no ip route 192.0.2.0/24 bl"]
    define(edge, *routes, "int lo", "desc out", *neighbor)
    task = edge.run(
        "Network('edge').apply('change', key='secret:env:KEY'); 1 / 0",
        status=4,
        env={**os.environ, "KEY": "planted-key"},
    )
    assert "10.9.0.0/16" in router.running() and "planted-key" in router.running()
    assert PASSWORD.encode() not in everything_kept(edge)
    edge.kill_server()
    assert_rollback_keeps_a_change_by_hand(edge, router, task, first)
    assert b"planted-key" not in everything_kept(edge)


def test_so_does_the_rollback_of_a_push(edge, router):
    first = router.running()
    edge.write("templates/ios.j2", "interface lo\n description second\n")
    task = edge.run("Network('edge').apply(f_push); 1 / 0", status=4)
    assert_rollback_keeps_a_change_by_hand(edge, router, task, first)


def test_so_does_the_rollback_of_a_step_that_never_reported_back(edge, router):
    edge.write(
        "drivers/lossy.py",
        """
        import pathlib
        from interlock.drivers.netmiko import NetmikoDriver

        class Lossy(NetmikoDriver):
            def save(self):
                if not pathlib.Path("lost").exists():
                    pathlib.Path("lost").touch()
                    raise ConnectionError
                super().save()
        """,
    )
    edge.run("Network('edge').set('driver', 'lossy')")
    first = router.running()
    define(edge, "ip route 10.9.0.0/16 bl", "int lo", "desc out", "router bgp 1", "bgp router-id 1.1.1.1")
    task = edge.run("Network('edge').apply('change')", status=4)
    assert task["outcomes"]["unknown"] == ["edge"]
    assert_rollback_keeps_a_change_by_hand(edge, router, task, first)


def test_a_rejected_line_takes_back_those_before_it(edge, router):
    first = router.running()
    define(edge, "ip route 10.9.0.1/16 blackhole", "no such thing")
    assert "put back" in edge.run("Network('edge').apply('change')", status=1)["failure"]["message"]
    assert router.running() == first


def test_an_upgrade_reconnects_and_probes_both_ways_or_does_not_start(edge, router):
    edge.write(
        "functions/upgrade.yaml", "reconnect: {deadline: 60, probe: 'show {{ firmware }}'}\nrun: {any: exit}"
    )
    script = "net = Network('edge'); net.set('firmware', 'version'); net.apply(f_upgrade); 1 / 0"
    assert "could not be undone" in edge.run(script, status=1)["failure"]["message"]

    edge.run("Network('edge').set('firmware', 'daemons')")
    logins = router.logins()
    assert edge.run(script, "--on-failure", "rollback", status=1)["state"] == "rolled-back"
    assert router.logins() == logins + 2

    edge.write("functions/upgrade.yaml", "reconnect: {deadline: 2, probe: show nothing}\nrun: {any: exit}")
    assert edge.run(script, status=4)["outcomes"]["unknown"] == ["edge"]
