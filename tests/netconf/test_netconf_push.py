"""Config trees and pushes against netconfd, read back with ncclient."""

import pytest
from netconfd import NETCONF, OWN_MODULE, interfaces, pump

IPV4 = "<ipv4 xmlns='urn:ietf:params:xml:ns:yang:ietf-ip'><mtu>1400</mtu></ipv4>"
ETH0 = "/ietf-interfaces:interfaces/interface[name='eth0']"


def describe(text):
    return f"net = Network('r.'); net.config.set({ETH0 + '/description'!r}, {text!r}); net.apply(f_push)\n"


@pytest.mark.parametrize("index", [0, 3, 4], ids=["candidate", "running", "1.0"])
def test_a_push_is_minimal_and_its_rollback_exact(network, netconfd, index):
    workspace = network(index)
    first = netconfd.running(index)
    script = (
        describe("second")
        + f"""
net.config.merge({interfaces(("eth2", IPV4))!r})
net.config.delete("/interfaces/interface[name='eth1']")
net.config.set("/pump/speed", 3)
net.apply(f_push)
"""
    )
    pushes = [
        effect["commands"][f"r{index}"]
        for effect in workspace.run(script, "--dry-run")["effects"]
        if effect["op"] == "push"
    ]
    assert "".join(pushes[0].split()) == (
        '<interfacesxmlns="urn:ietf:params:xml:ns:yang:ietf-interfaces"><interface>'
        "<name>eth0</name><description>second</description></interface></interfaces>"
    )
    assert "eth0" not in pushes[1] and "eth2" in pushes[1]
    assert netconfd.running(index) == first

    task = workspace.run(script + "raise RuntimeError", status=4)
    assert netconfd.values(index, "name") == ["eth0", "eth2"]
    assert netconfd.values(index, "mtu") == ["1400"]
    if index == 3:
        assert netconfd.values(index, "description", "startup") == ["second"]
    workspace.cli("stop")
    workspace.cli("task", "rollback", task["id"])
    assert netconfd.running(index) == first
    if index == 3:
        assert netconfd.values(index, "description", "startup") == ["first"]


def test_a_rollback_stops_rather_than_remove_what_was_added_by_hand(network, netconfd):
    workspace = network(0)
    first = netconfd.running(0)
    script = f"net = Network('r0'); net.config.merge({interfaces(('eth2', ''))!r}); net.apply(f_push); 1 / 0"
    task = workspace.run(script, status=4)
    netconfd.by_hand(0, interfaces(("eth2", IPV4)))
    assert "ipv4/mtu: 1400" in str(workspace.json("task", "rollback", task["id"], status=4))
    assert netconfd.values(0, "mtu") == ["1400"]
    removal = IPV4.replace("><mtu>", f" xmlns:nc='{NETCONF}' nc:operation='delete'><mtu>")
    netconfd.by_hand(0, interfaces(("eth2", removal)))
    workspace.cli("task", "rollback", task["id"])
    assert netconfd.running(0) == first


def test_the_tree_outlives_the_server_and_needs_no_device_to_read(network, netconfd):
    workspace = network(0)
    assert "sync-from" in workspace.cli("device", "config", "r0", status=2).stderr
    workspace.run(describe("second"))
    workspace.cli("stop")
    logins = netconfd.sshd.logins()
    assert workspace.json("device", "config", "r0", ETH0) == {
        "devices": {"r0": {"name": "eth0", "description": "second", "type": "iana-if-type:ethernetCsmacd"}}
    }
    assert "<name>eth1</name>" in workspace.cli("device", "config", "r0", "--xml").stdout
    assert netconfd.sshd.logins() == logins


def test_a_file_is_checked_and_pushed_from_the_command_line(network, netconfd):
    workspace = network(0)
    workspace.write("bad.xml", pump("\n<speed>300</speed>"))
    refusal = workspace.json("device", "config", "r0", "--merge", "bad.xml", status=2)
    assert "bad.xml:2: /pump:pump/speed" in refusal["failure"]["message"]
    workspace.write("good.json", '{"pump:pump": {"speed": 30}}')
    workspace.cli("device", "config", "r0", "--merge", "good.json")
    assert netconfd.values(0, "speed") == ["30"]
    workspace.cli("device", "config", "r0", "/pump", "--delete")
    assert netconfd.values(0, "speed") == []


def test_entries_keep_the_users_order(network, netconfd):
    workspace = network(0)
    for order in ("abc", "dabc", "cdba"):
        workspace.run(
            f"""
            net = Network('r0')
            net.config.replace([{{'name': name, 'action': 'drop'}} for name in {order!r}], '/pump/rule')
            net.apply(f_push)
            """
        )
        assert netconfd.values(0, "name")[2:] == list(order)


def test_a_template_removes_only_what_it_pushed_and_its_values_stay_text(network, netconfd):
    workspace = network(4)
    workspace.write(
        "templates/netconf.xml.j2",
        interfaces(("eth0", "{% if label %}<description>{{ label }}</description>{% endif %}"))
        + pump("{% for rule in rules %}<rule><name>{{ rule }}</name></rule>{% endfor %}"),
    )
    label = "</description><enabled>false</enabled>]]>]]> & é"
    push = "net = Network('r4'); net.set('label', {!r}); net.set('rules', {!r}); net.apply(f_push)".format
    workspace.run(push(label, ["a", "b"]))
    assert netconfd.values(4, "description") == [label]
    workspace.run(
        "net = Network('r4'); net.config.set('/pump/rule[name=a]/action', 'drop'); net.apply(f_push)"
    )
    workspace.run(push("", ["a"]))
    assert netconfd.values(4, "description") == ["first"]
    assert netconfd.values(4, "name") == ["eth0", "eth1", "a"]
    assert netconfd.values(4, "action") == ["drop"]
    workspace.cli("device", "check")


def test_functions_edit_and_call(network, netconfd):
    workspace = network(0)
    for name, enabled in (("drain", "false"), ("undrain", "true")):
        edit = interfaces(("eth0", f"<enabled>{enabled}</enabled>"))
        workspace.write(f"functions/{name}.yaml", f'run: {{netconf: {{edit: "{edit}"}}}}')
    workspace.write(
        "functions/has.yaml",
        """
        kind: test
        run: {netconf: {rpc: "<get/>", expect: "{{ args.text }}"}}
        """,
    )
    first = netconfd.running(0)
    script = (
        "Network('r0').apply(f_drain)\n"
        + describe("second")
        + "net.apply('has', text='second'); net.apply('has', text='third')"
    )
    assert "enabled" not in workspace.run(script, "--dry-run")["effects"][-1]["commands"]["r0"]
    task = workspace.run(script, status=4)
    assert 'the reply lacks "third"' in task["failure"]["message"]
    assert netconfd.values(0, "enabled") == ["false"]
    workspace.cli("task", "rollback", task["id"])
    assert netconfd.running(0) == first

    assert (
        "<name>eth1</name>"
        in workspace.cli("exec", "r0", "<get-config><source><running/></source></get-config>").stdout
    )
    assert "may change the device" in workspace.cli("exec", "r0", "<discard-changes/>", status=1).stdout
    assert "one XML element" in workspace.cli("exec", "r0", "<get/><commit/>", status=1).stdout


def test_drift_is_found_refused_adopted_and_overwritten(network, netconfd):
    workspace = network(0, 1)
    workspace.cli("device", "check", status=1)
    workspace.cli("device", "sync-from")
    workspace.cli("device", "check")

    netconfd.by_hand(1, interfaces(("eth0", "<description>by hand</description>")))
    assert workspace.json("device", "check", status=1)["drifted"] == ["r1"]
    assert f'~ {ETH0}/description: "first" -> "by hand"' in workspace.cli("device", "diff").stdout
    task = workspace.run(describe("second"), status=1)
    assert task["state"] == "aborted" and "by hand" in task["failure"]["message"]
    assert [netconfd.values(index, "description") for index in (0, 1)] == [["first"], ["by hand"]]

    workspace.cli("device", "sync-to", "r1", "--dry-run")
    workspace.cli("device", "check", status=1)
    workspace.cli("device", "sync-to", "r1")
    assert netconfd.values(1, "description") == ["first"]

    netconfd.by_hand(1, interfaces(("eth9", "")))
    workspace.run(describe("second"))
    assert netconfd.values(1, "name") == ["eth0", "eth1", "eth9"]
    workspace.cli("device", "check", "r1", status=1)
    assert "eth9" in workspace.cli("device", "sync-from", "r1").stdout
    workspace.cli("device", "check")


def test_a_simulated_device_takes_its_schema_from_the_workspace(workspace):
    workspace.add_devices({"a": {}, "b": {}})
    script = "net = Network('.'); net.config.merge_each({'a': 1, 'b': 2}, '/pump/speed'); net.apply(f_push)"
    assert "folder yang/" in workspace.run(script, status=2)["failure"]["message"]
    workspace.write("yang/pump.yang", OWN_MODULE)
    workspace.run(script)
    assert workspace.sim("b")["config"] == {"pump:pump": {"speed": 2}}
