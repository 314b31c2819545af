"""Secrets and host keys."""

import os
import sys

from netconfd import pump
from sshd import PASSWORD, everything_kept, new_key

USER = "/ietf-system:system/authentication/user[name='{}']/password".format


def test_a_planted_password_is_found_nowhere(network, netconfd):
    workspace = network(0, ssh_key=None, password="secret:env:LOGIN")
    environment = {**os.environ, "LOGIN": PASSWORD, "NOTE": "planted-<note>", "OPS": "$0$planted-ops"}
    netconfd.by_hand(
        0,
        "<system xmlns='urn:ietf:params:xml:ns:yang:ietf-system'><authentication><user>"
        "<name>old</name><password>$0$planted-old</password></user></authentication></system>",
    )
    script = workspace.script(
        f"""
        net = Network('r0')
        net.config.set({USER('ops')!r}, 'secret:env:OPS')
        net.config.set({USER('typed')!r}, '$0$planted' + '-typed')
        net.config.set('/pump/note', 'secret:env:NOTE')
        net.apply(f_push)
        print(net.config.get())
        """
    )
    printed = []

    def cli(*arguments, status=0):
        result = workspace.cli(*arguments, status=status, env=environment)
        printed.append(result.stdout + result.stderr)

    cli("run", "--dry-run", script)
    cli("run", script)
    stored = ["$0$planted-old", "$0$planted-ops", "$0$planted-typed"]
    assert sorted(netconfd.values(0, "password")) == stored
    assert netconfd.values(0, "note") == ["planted-<note>"]
    cli("device", "check")
    cli("exec", "r0", "<get-config><source><running/></source></get-config>")

    netconfd.by_hand(
        0,
        "<system xmlns='urn:ietf:params:xml:ns:yang:ietf-system'><authentication><user>"
        "<name>old</name><password>$0$planted-hand</password></user></authentication></system>",
    )
    cli("device", "check", status=1)
    cli("device", "diff")
    cli("run", script, status=1)
    cli("device", "sync-to", "r0")
    assert sorted(netconfd.values(0, "password")) == stored

    environment["OPS"] = "$0$planted-rotated"
    cli("run", script)
    assert "$0$planted-rotated" in netconfd.values(0, "password")
    cli("device", "sync-from")
    cli("device", "config", "r0")
    assert "secret:env:OPS" in printed[-1]
    for task in workspace.json("task", "list")["tasks"]:
        cli("--json", "task", "show", task["id"])
    assert "planted" not in "".join(printed)
    kept = everything_kept(workspace)
    assert b"secret:env:OPS" in kept
    for secret in (PASSWORD, "$0$planted", "planted-<note>", "planted-&lt;note"):
        assert secret.encode() not in kept


def test_text_on_a_device_that_looks_like_a_reference_stays_text(network, netconfd):
    workspace = network(0)
    workspace.write("private", "not for the device")
    netconfd.by_hand(0, pump("<note>secret:file:private</note>"))
    workspace.cli("device", "sync-from")
    netconfd.by_hand(0, pump("<note>other</note>"))
    workspace.cli("device", "sync-to", "r0")
    assert netconfd.values(0, "note") == ["secret:file:private"]


def test_a_changed_host_key_stops_the_connection_before_any_credential(network, netconfd, tmp_path):
    (tmp_path / "hosts").write_text(f"[127.0.0.1]:{netconfd.sshd.ports[0]} {new_key(tmp_path / 'other')}")
    workspace = network(0, known_hosts=str(tmp_path / "hosts"), password="secret:env:LOGIN")
    logins = netconfd.sshd.logins()
    result = workspace.cli("device", "sync-from", status=1, env={**os.environ, "LOGIN": PASSWORD})
    assert "has changed" in result.stdout + result.stderr
    assert netconfd.sshd.logins() == logins


def test_a_device_that_keeps_only_a_hash_stays_in_sync(network, netconfd, monkeypatch):
    workspace = network(0)
    workspace.cli("stop")
    hashing = "import os\nwhile data := os.read(0, 1 << 20): os.write(1, data.replace(b'clear', b'mixed'))"
    workspace.write("bin/ssh", f'#!/bin/sh\n{sys.executable} -Sc "{hashing}" | /usr/bin/ssh "$@"').chmod(
        0o755
    )
    monkeypatch.setenv("PATH", str(workspace.path / "bin"), prepend=":")
    script = f"net = Network('r0'); net.config.set({USER('ops')!r}, args[0]); net.apply(f_push)\n"
    assert workspace.run(script, arguments=["$0$clear-1"])["outcomes"]["changed"] == ["r0"]
    assert netconfd.values(0, "password") == ["$0$mixed-1"]
    workspace.cli("device", "check")
    assert workspace.run(script, arguments=["$0$clear-1"])["outcomes"]["unchanged"] == ["r0"]
    workspace.run(script + "1 / 0", "--on-failure", "rollback", arguments=["$0$clear-2"], status=1)
    assert netconfd.values(0, "password") == ["$0$mixed-1"]
    workspace.cli("device", "check")


def test_a_template_cannot_join_attributes_into_a_reference(network, netconfd):
    workspace = network(0)
    workspace.write("private", "only by its whole name")
    push = "net = Network('r0'); net.set('a', 'secret'); net.set('b', 'file:private'); net.apply(f_push)"
    workspace.write("templates/netconf.xml.j2", pump("<note>{{ a }}:{{ b }}</note>"))
    assert "must stand whole" in workspace.cli("run", workspace.script(push), status=1).stderr
    assert netconfd.values(0, "note") == []
    workspace.write("templates/netconf.xml.j2", pump("<note>secret:file:private</note>"))
    workspace.run(push)
    assert netconfd.values(0, "note") == ["only by its whole name"]


def test_a_template_can_print_a_secret_of_the_tree(network, netconfd):
    workspace = network(0)
    password = "config['ietf-system:system'].authentication.user[0].password"
    workspace.write("templates/netconf.xml.j2", pump("<note>{{ %s }}</note>" % password))
    workspace.run(f"net = Network('r0'); net.config.set({USER('ops')!r}, '$0$sealed'); net.apply(f_push)")
    assert netconfd.values(0, "note") == ["$0$sealed"]
    assert b"$0$sealed" not in everything_kept(workspace)
