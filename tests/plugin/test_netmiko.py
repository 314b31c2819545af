"""The Netmiko driver, against FRR's vtysh over ssh."""

import os

import pytest
from sshd import PASSWORD, everything_kept, new_key
from workspace import wait_until

ENVIRONMENT = {**os.environ, "LOGIN": PASSWORD, "ENABLE": "planted-enable", "PEER": "planted-peer"}
TEMPLATE = """
    interface lo
     description {{ label }}
    {% for prefix in routes %}
    ip route {{ prefix }} blackhole
    {% endfor %}
    """


def push(label, *routes):
    settings = f"net.set('label', {label!r}); net.set('routes', {list(routes)!r})"
    return f"net = Network('edge'); {settings}; net.apply(f_push)\n"


@pytest.fixture
def edge(real, router):
    real.add_devices({"edge": router.settings(platform="cisco.ios.ios")})
    real.write("templates/netmiko.j2", TEMPLATE)
    router.vtysh("configure terminal", "interface lo", "description first")
    return real


def test_a_push_merges_and_both_it_and_its_rollback_are_saved(edge, router):
    logins = router.logins()
    label = "why? $(id) ~. 100% #"
    edge.run(push(label, "10.1.0.0/16", "10.2.0.0/16"))
    assert f" description {label}\n" in router.running() and label in router.startup()
    first = router.running()

    script = push("second", "10.2.0.0/16")
    assert (
        "no ip route 10.1.0.0/16 blackhole"
        in edge.run(script, "--dry-run")["effects"][-1]["commands"]["edge"]
    )
    assert router.running() == first
    task = edge.run(script + "raise RuntimeError", status=4)
    assert "10.1.0.0" not in router.startup() and "192.0.2.0/24" in router.startup()
    assert router.logins() == logins + 1
    edge.kill_server()
    edge.cli("task", "rollback", task["id"])
    assert router.running() == first and label in router.startup()


def test_a_rejected_line_leaves_the_device_as_it_was(edge, router):
    first = router.running()
    task = edge.run(push("second", "not-a-prefix"), "--on-failure", "rollback", status=1)
    assert "Unknown command" in task["failure"]["message"]
    assert router.running() == first


def test_a_change_by_hand_is_found_and_not_overwritten(edge, router):
    edge.run(push("second"))
    edge.cli("device", "check")
    router.vtysh("configure terminal", "interface lo", "description by hand")
    assert "by hand" in edge.cli("device", "diff").stdout
    edge.cli("device", "check", status=1)
    assert edge.run(push("third"), status=1)["state"] == "aborted"
    edge.cli("device", "sync-to", "edge")
    assert "description second" in router.running()


def test_functions_run_lines_and_exec_only_reads(edge, router):
    edge.write(
        "functions/drain.yaml",
        "run: {netmiko: {configure: [hostname away, interface eth9, description out]}}",
    )
    edge.write("functions/routes.yaml", "kind: test\nrun: {netmiko: show ip route}")
    first = router.running()
    task = edge.run(
        "net = Network('edge'); net.apply(f_drain); assert '192.0.2.0' not in net.apply('routes')['edge']",
        status=4,
    )
    assert "AssertionError" in task["failure"]["message"] and "description out" in router.startup()
    edge.cli("task", "rollback", task["id"])
    assert router.running() == first
    assert "FRRouting" in edge.cli("exec", "edge", "show version").stdout
    assert "may change the device" in edge.cli("exec", "edge", "clear bgp *", status=1).stdout


def test_a_timeout_after_sending_is_unknown_until_the_device_answers(edge, router):
    edge.write(
        "drivers/stalling.py",
        """
        import pathlib, time
        from interlock.drivers.netmiko import NetmikoDriver

        class Stalling(NetmikoDriver):
            def save(self):
                while pathlib.Path("stall").exists():
                    time.sleep(0.02)
                super().save()
        """,
    )
    edge.write("functions/route.yaml", "kind: push\nrun: {any: {configure: ip route 10.9.0.0/16 blackhole}}")
    edge.run("Network('edge').set('driver', 'stalling')")
    edge.cli("exec", "edge", "show version")
    first = router.running()
    edge.write("stall", "")
    task = edge.run("Network('edge').apply('route', timeout=3)", status=4)
    assert task["outcomes"]["unknown"] == ["edge"]
    assert "has not answered" in edge.json("task", "rollback", task["id"], status=4)["setback"]
    (edge.path / "stall").unlink()
    wait_until(lambda: edge.cli("task", "rollback", task["id"], status=None).returncode == 0)
    assert router.running() == first


def test_planted_passwords_log_in_and_enable_and_are_found_nowhere(real, router):
    real.add_devices(
        {
            "edge": {
                **router.settings(
                    2,
                    platform="ios",
                    ssh_key=None,
                    password="secret:env:LOGIN",
                    enable_password="secret:env:ENABLE",
                ),
                "peer": "secret:env:PEER",
            }
        }
    )
    real.write(
        "templates/ios.j2",
        "router bgp 1\n neighbor 10.0.0.2 remote-as 2\n neighbor 10.0.0.2 password {{ peer }}\n",
    )
    script = real.script("Network('edge').apply(f_push)")
    commands = [
        ("run", "--dry-run", script),
        ("run", script),
        ("exec", "edge", "show running-config"),
        ("device", "diff"),
    ]
    results = [real.cli(*command, env=ENVIRONMENT) for command in commands]
    results += [real.cli("--json", "task", "show", task["id"]) for task in real.json("task", "list")["tasks"]]
    assert "password planted-peer" in router.startup()
    found = "".join(result.stdout + result.stderr for result in results).encode() + everything_kept(real)
    assert b"password ********" in found
    for secret in (PASSWORD, "planted-enable", "planted-peer"):
        assert secret.encode() not in found
    refused = real.cli("exec", "edge", "show version", status=1, env={**ENVIRONMENT, "ENABLE": "wrong"})
    assert "did not accept enable_password" in refused.stdout


def test_a_changed_host_key_stops_the_connection_before_any_credential(real, router, tmp_path):
    (tmp_path / "hosts").write_text(f"[127.0.0.1]:{router.ports[0]} {new_key(tmp_path / 'other')}")
    real.add_devices(
        {
            "edge": router.settings(
                platform="ios", known_hosts=str(tmp_path / "hosts"), password="secret:env:LOGIN"
            )
        }
    )
    logins = router.logins()
    assert "has changed" in real.cli("exec", "edge", "show version", status=1, env=ENVIRONMENT).stdout
    assert router.logins() == logins


def test_an_unknown_platform_is_named(real):
    real.add_devices({"edge": {"platform": "toaster", "host": "127.0.0.1"}})
    assert (
        "no ssh driver for the platform 'toaster'"
        in real.cli("exec", "edge", "show version", status=1).stdout
    )
