"""Functions that send an `rpc` of the user's, against netconfd."""

import json
import os

import pytest
from netconfd import pump
from sshd import everything_kept


def set_note(text, target="running"):
    config = pump(f"<note>{text}</note>")
    return f"<edit-config><target><{target}/></target><config>{config}</config></edit-config>"


def define(workspace, name, rpc, **fields):
    workspace.write(f"functions/{name}.yaml", json.dumps({"run": {"netconf": {"rpc": rpc}}, **fields}))


def test_a_push_is_undone_with_the_earlier_attributes_or_does_not_start(network, netconfd):
    workspace = network(3)
    define(workspace, "upgrade", set_note("{{ firmware }}"))
    script = "net = Network('r3'); net.set('firmware', '<2>'); net.apply(f_upgrade); 1 / 0"
    assert "could not be undone" in workspace.run(script, status=1)["failure"]["message"]
    assert netconfd.values(3, "note") == []

    workspace.run("Network('r3').set('firmware', '1')")
    task = workspace.run(script, status=4)
    assert netconfd.values(3, "note") == ["<2>"]
    workspace.cli("task", "rollback", task["id"])
    assert netconfd.values(3, "note") == ["1"]


def test_a_secret_is_masked_when_escaped_and_in_the_undo(network, netconfd):
    workspace = network(3)
    define(workspace, "mark", set_note("{{ args.key }}"), kind="undo-with", undo="unmark")
    define(workspace, "unmark", set_note("was {{ args.key }}"), kind="irreversible")
    environment = {**os.environ, "KEY": "planted&'key"}
    script = "Network('r3').apply('mark', key='secret:env:KEY'); 1 / 0"
    task = workspace.run(script, status=4, env=environment)
    workspace.cli("task", "rollback", task["id"], env=environment)
    assert netconfd.values(3, "note") == ["was planted&'key"]
    shown = workspace.cli("--json", "task", "show", task["id"]).stdout
    assert "was ********" in shown and "planted&" not in shown
    workspace.cli("stop")
    assert b"planted&" not in everything_kept(workspace)


def test_an_edit_that_the_candidate_would_drop_is_refused(network):
    workspace = network(0)
    define(workspace, "mark", set_note("lost", "candidate"), kind="irreversible")
    assert "use `edit`" in workspace.run("Network('r0').apply('mark')", status=1)["failure"]["message"]


def test_expect_finds_a_value_with_quotes(network, netconfd):
    workspace = network(0)
    netconfd.by_hand(0, pump("<note>it's \"a\" &amp; b</note>"))
    workspace.write(
        "functions/has.yaml", "kind: test\nrun: {netconf: {rpc: <get/>, expect: '{{ args.text }}'}}"
    )
    workspace.cli("exec", "r0", "f_has", "text=it's \"a\" & b")


@pytest.mark.parametrize(
    "rpc, source, back",
    [
        ("<close-session/>", "running", True),
        ("<close-session/>", "none", False),
        ("<get/>", "running", False),
    ],
)
def test_reconnect_needs_the_session_to_drop_and_the_probe_to_pass(network, netconfd, rpc, source, back):
    workspace = network(0)
    probe = "<get-config><source><{{ args.source }}/></source></get-config>"
    reconnect = {"deadline": 60 if back else 2, "probe": probe}
    define(workspace, "boot", rpc, kind="irreversible", reconnect=reconnect)
    logins = netconfd.sshd.logins()
    task = workspace.run(f"Network('r0').apply('boot', source={source!r})", status=0 if back else 4)
    if not back:
        assert task["outcomes"]["unknown"] == ["r0"] and "not back within 2 s" in task["failure"]["message"]
    else:
        assert netconfd.sshd.logins() == logins + 2
