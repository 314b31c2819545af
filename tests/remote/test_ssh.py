"""Logging in: host keys, passwords, agents, jump hosts and sudo, against real sshds in a lab."""

import os
import subprocess
from pathlib import Path

import pytest
from labs import Lab
from workspace import wait_until

PASSWORD = "planted pa$$'word-7f3a"
JUMP_PASSWORD = "planted-jump-word-91c2"
ENVIRONMENT = {**os.environ, "ROUTER_PASSWORD": PASSWORD, "JUMP_PASSWORD": JUMP_PASSWORD}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """r1 and r2, each with a user `ops` who has a password and may use sudo."""
    lab = Lab(tmp_path_factory.mktemp("remote") / ("deep" * 30))
    try:
        lab.add_devices({"r1": {}, "r2": {}}, [("r1", "eth1", "r2", "eth1")])
        lab.cli("lab", "up", "--bare")
        for number, password in ((1, PASSWORD), (2, JUMP_PASSWORD)):
            lab.on(f"r{number}", "sh", "-ec", f"""
                ip address add 10.0.0.{number}/24 dev eth1
                useradd -M -d / -s /bin/sh ops
                echo "ops:$0" | chpasswd -c SHA256
                printf 'Defaults !fqdn\\nops ALL=(ALL) ALL\\n' > /etc/sudoers.d/ops
                echo 127.0.0.1 r{number} >> /etc/hosts
                """, password)
        # The lab's own way in, without its key.
        lines = (lab.path / ".interlock/lab/ssh_config").read_text().splitlines(keepends=True)
        way_in = "".join(line for line in lines if line.startswith(("Proxy", "Kex")))
        lab.write("ssh_config", "Host r1 r2\n" + way_in)
        lab.write("known_hosts", (lab.path / ".interlock/lab/known_hosts").read_text())
        yield lab
    finally:
        lab.close()


def connect(lab, **settings):
    settings = {"driver": "linux", "host": "r1", "username": "ops", "ssh_config": "ssh_config",
                "known_hosts": "known_hosts", **settings}
    lab.run(f"Network('r1').set_all('connection', {settings!r})")


def whoami(lab, status=0, env=ENVIRONMENT):
    result = lab.cli("exec", "r1", "whoami", status=status, env=env)
    return result.stdout + result.stderr


def logins(lab, device="r1"):
    log = lab.on(device, "cat", "/var/log/sshd.log")
    return [line for line in log.splitlines() if "password for" in line]


def test_a_password_logs_in_once_for_many_calls(lab):
    connect(lab, password="secret:env:ROUTER_PASSWORD")
    before = logins(lab)
    assert all("ops" in whoami(lab) for _ in range(3))
    assert len(logins(lab)) == len(before) + 1
    assert "Permission denied" in whoami(lab, 1, {**ENVIRONMENT, "ROUTER_PASSWORD": "wrong"})


@pytest.mark.parametrize("changed, cause", [(True, "has changed"), (False, "Add its host key")])
def test_a_host_key_is_checked_before_any_credential(lab, changed, cause):
    other_key = (lab.path / ".interlock/lab/key.pub").read_text()
    lab.write("other_hosts", f"r1 {other_key}" if changed else "")
    lab.write("lax_config", "StrictHostKeyChecking no\n" + (lab.path / "ssh_config").read_text())
    connect(lab, password="secret:env:ROUTER_PASSWORD", known_hosts="other_hosts", ssh_config="lax_config")
    before = logins(lab)
    assert cause in whoami(lab, 1)
    assert logins(lab) == before


def test_a_jump_host_gets_its_own_password_only(lab):
    connect(lab, host="10.0.0.1", jump="ops@r2", password="secret:env:ROUTER_PASSWORD",
            jump_password="secret:env:JUMP_PASSWORD")
    assert "ops" in whoami(lab)
    assert [line.split()[0] for line in logins(lab, "r2")] == ["Accepted"]
    assert "from 10.0.0.2" in logins(lab)[-1]


def test_the_callers_agent_is_used(lab, tmp_path):
    connect(lab, username="root")
    assert "Permission denied" in whoami(lab, 1)
    environment = {**ENVIRONMENT, "SSH_AUTH_SOCK": str(tmp_path / "agent")}
    with subprocess.Popen(["ssh-agent", "-D", "-a", tmp_path / "agent"], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_until((tmp_path / "agent").exists)
            subprocess.run(["ssh-add", "-q", lab.path / ".interlock/lab/key"], env=environment, check=True)
            assert "root" in whoami(lab, env=environment)
        finally:
            agent.terminate()


def children(pid):
    return " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()


def test_connections_are_capped_and_go_with_the_server(lab):
    connect(lab, password="secret:env:ROUTER_PASSWORD")
    lab.cli("stop")
    lab.write("interlock.yaml", "connection: {max_connections: 1}")
    lab.cli("exec", "r.", "whoami", env=ENVIRONMENT)
    [ssh] = children(lab.json("status")["pid"])
    lab.write("interlock.yaml", "")
    lab.kill_server()
    wait_until(lambda: not Path(f"/proc/{ssh}/exe").exists(), "ssh to end")


def test_a_planted_password_is_found_nowhere(lab):
    lab.write("password", PASSWORD + "\n")
    connect(lab, password="secret:file:password", sudo=True, enable_password="secret:env:ROUTER_PASSWORD")
    lab.write("templates/linux.j2", """
        interface eth1
         description {{ phrase }}
        router bgp 65001
         neighbor 10.0.0.2 remote-as 65002
         neighbor 10.0.0.2 password {{ phrase }}
        """)
    lab.write("functions/arguments.yaml",
              "kind: test\nrun: {linux: 'echo {{ phrase }}; cat /proc/[0-9]*/cmdline'}")
    script = lab.script("""
        r1 = Network('r1')
        r1.set('phrase', 'secret:env:JUMP_PASSWORD')
        r1.apply(f_push)
        print(r1.apply('arguments'))
        """)
    commands = [("run", "--dry-run", script), ("run", script), ("exec", "r1", "show running-config"),
                ("device", "diff", "r1"), ("inventory", "list"), ("--json", "task", "list")]
    results = [lab.cli(*command, env=ENVIRONMENT) for command in commands]
    results.append(lab.cli("--json", "task", "show", lab.json("task", "list")["tasks"][0]["id"]))
    assert f"password {JUMP_PASSWORD}" in lab.startup("r1")

    found = "".join(result.stdout + result.stderr for result in results).encode()
    for pid in children(lab.json("status")["pid"]):
        found += Path(f"/proc/{pid}/cmdline").read_bytes()
    found += b"".join(path.read_bytes() for path in (lab.path / ".interlock").rglob("*") if path.is_file())
    assert b"description ********" in found
    assert b"planted" not in found.replace(b"test_a_planted", b"")
