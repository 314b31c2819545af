"""Imports as tasks, through the real program."""

import json
import stat

from workspace import wait_until


def test_a_preview_shows_the_changes_and_makes_none(workspace):
    workspace.write("d.csv", "name,os\nr1,1\nr2,1")
    workspace.cli("inventory", "import", "d.csv")
    workspace.write("d.csv", "name,os,password\nr1,2,\nr3,1,hunter2")
    preview = workspace.cli("inventory", "import", "d.csv", "--dry-run", "--prune").stdout
    assert "~ r1: os: 1 -> 2\n+ r3  os=1 password=secret:store:" in preview
    assert "- r2\n" in preview
    assert workspace.attributes() == {"r1": {"os": 1}, "r2": {"os": 1}}
    assert not (workspace.path / ".interlock/secrets.json").exists()


def test_importing_again_keeps_what_tasks_set_and_shows_in_the_history(workspace):
    workspace.write("d.csv", "name,os,site\nr1,1,ams\nr2,1,ams")
    workspace.cli("inventory", "import", "d.csv")
    workspace.run('Network("r1").set("os", 7)')
    workspace.write("d.csv", "name,os,site\nr1,2,lon")
    report = workspace.json("inventory", "import", "d.csv")
    assert report["task"]["state"] == "committed"
    assert [entry["what"] for entry in report["kept"]] == ["r1", "r2"]
    assert workspace.attributes() == {"r1": {"os": 7, "site": "lon"}, "r2": {"os": 1, "site": "ams"}}
    assert len(workspace.json("inventory", "history", "r1")["history"]) == 3
    assert 'site: "ams" -> "lon"' in workspace.cli("inventory", "history", "r1").stdout

    workspace.cli("stop")
    workspace.cli("inventory", "import", "d.csv", "--prune", "--overwrite")
    assert workspace.attributes() == {"r1": {"os": 2, "site": "lon"}}
    workspace.write("d.csv", "name,os,site")
    assert "lists no device" in workspace.cli("inventory", "import", "d.csv", "--prune", status=2).stderr


def test_a_fault_late_in_the_file_changes_nothing(workspace):
    workspace.write("d.csv", "name,os\nr1,1\nr2,1,2")
    assert "d.csv:3: this row has 3 cells" in workspace.cli("inventory", "import", "d.csv", status=2).stderr
    assert workspace.attributes() == {}


def test_an_import_waits_only_for_the_devices_that_it_changes(workspace):
    workspace.write("d.csv", "name,os\nr1,1\nr2,1")
    workspace.cli("inventory", "import", "d.csv")
    held = workspace.run('n = Network("r1"); n.set("os", 7); n.apply(f_drain); raise Exception()', status=4)
    workspace.write("d.csv", "name,os\nr1,1\nr2,2")
    workspace.cli("inventory", "import", "d.csv")

    workspace.write("d.csv", "name,os\nr1,3\nr2,3")
    workspace.cli("inventory", "import", "d.csv", "--lock-timeout", "0.1", status=3)
    assert workspace.attributes()["r2"] == {"os": 2}
    waiting = workspace.start("inventory", "import", "d.csv")
    wait_until(lambda: workspace.tasks_in("waiting"))
    workspace.cli("task", "release", held["id"])
    assert "a task changed `os`" in workspace.finish(waiting).stdout
    assert {name: values["os"] for name, values in workspace.attributes().items()} == {"r1": 7, "r2": 3}


def test_passwords_are_only_in_the_private_store(workspace):
    workspace.write("hosts", "r1 ansible_password=hunter2 backup=ftp://me:hunter2@files/x")
    shown = [workspace.cli("--json", "inventory", "import", "hosts", *options).stdout
             for options in (["--dry-run"], [], [])]
    assert json.loads(shown[-1])["devices"]["unchanged"] == 1
    for form in "json", "csv", "ansible":
        shown.append(workspace.cli("inventory", "export", "--format", form).stdout)
    assert "hunter2" not in "".join(shown)

    store = workspace.path / ".interlock/secrets.json"
    key = workspace.attributes()["r1"]["connection"]["password"].removeprefix("secret:store:")
    assert json.loads(store.read_text())[key] == "hunter2"
    assert stat.S_IMODE(store.stat().st_mode) == 0o600
    workspace.cli("stop")
    files = [file for file in store.parent.rglob("*") if file.is_file()]
    assert [file for file in files if b"hunter2" in file.read_bytes()] == [store]


def test_communities_that_are_keys_are_stored_once(workspace):
    communities = {f"planted{number}": "ro" for number in range(8)}
    workspace.write("hosts.yaml", f"r1: {json.dumps({'data': {'snmp_communities': communities}})}")
    workspace.cli("inventory", "import", "hosts.yaml")
    assert workspace.json("inventory", "import", "hosts.yaml")["devices"]["unchanged"] == 1
    store = json.loads((workspace.path / ".interlock/secrets.json").read_text())
    assert communities == {store[key.removeprefix("secret:store:")]: access
                           for key, access in workspace.attributes()["r1"]["snmp_communities"].items()}


def test_an_import_does_not_refer_to_a_key_that_a_person_wrote(workspace):
    workspace.write(".interlock/secrets.json", '{"db": "hunter2"}')
    workspace.cli("inventory", "import", workspace.write("d.csv", "name,password\nr1,hunter2"))
    assert workspace.attributes()["r1"]["password"] != "secret:store:db"


def test_placeholders_in_links_are_unresolved(workspace):
    workspace.write("a.clab.yml", """
        topology:
          nodes: {a: , b: }
          links: [{endpoints: ["a:1", "b:1"], mtu: "{{ mtu }}", note: "${INTERLOCK_UNSET}", cost: 1}]
        """)
    report = workspace.json("inventory", "import", "a.clab.yml")
    assert [entry["why"].split(":")[0] for entry in report["unresolved"]] == ["`mtu`", "`note`"]


def test_an_unresolved_value_is_listed_and_never_reaches_a_device(workspace):
    workspace.write("hosts", "r1 motd='{{ banner }}'")
    assert "`banner`" in workspace.json("inventory", "import", "hosts")["unresolved"][0]["why"]
    workspace.run('Network("r1").apply(f_push)', "--on-failure", "rollback", status=None)
    assert "{{ banner }}" not in json.dumps(workspace.sim("r1"))
    workspace.run('n = Network("r1"); n.set("motd", "hello"); n.apply(f_push)')
    workspace.cli("inventory", "import", "hosts")
    workspace.run('Network("r1").apply(f_push)')
    assert workspace.sim("r1")["attributes"]["motd"] == "hello"


def test_selecting_by_attribute_and_group(workspace):
    workspace.write("hosts", "[spines]\ns[1:2] asn=65000\n[tors]\nl1 asn=65001\n[dc:children]\nspines\ntors")
    workspace.cli("inventory", "import", "hosts")
    assert list(workspace.attributes("--group", "spines")) == ["s1", "s2"]
    assert list(workspace.attributes("--group", "dc", "--where", "asn=65001")) == ["l1"]
    assert list(workspace.attributes(".2", "--where", "asn=65000")) == ["s2"]
    workspace.cli("inventory", "list", "--group", "spine", status=2)
    assert workspace.cli("inventory", "list", "--group", "spines").stdout.startswith("s1  asn=65000 ")


def test_netmiko_extras_replace_nornir_fields(workspace):
    workspace.write("hosts.yaml", """
        r1:
          port: 22
          connection_options: {netmiko: {extras: {device_type: cisco_xr, port: 2022}}}
        """)
    workspace.cli("inventory", "import", "hosts.yaml")
    assert workspace.attributes()["r1"]["connection"] == {"platform": "cisco_xr", "port": 2022}


def test_a_renumbered_graph_moves_no_value_to_another_device(workspace):
    def import_nodes(*labels):
        nodes = "".join(f'node [ id {key} label "{label}" ]' for key, label in enumerate(labels))
        workspace.cli("inventory", "import", workspace.write("g.gml", f"graph [ {nodes} ]"))
        return {name: values.get("owner") for name, values in workspace.attributes().items()}

    import_nodes("a", "b", "c")
    workspace.run('Network("b").set("owner", "ops")')
    assert import_nodes("b", "c") == {"a": None, "b": "ops", "c": None}
    assert import_nodes("b", "c") == {"a": None, "b": "ops", "c": None}


def test_a_relabelled_node_keeps_its_values(workspace):
    workspace.cli("inventory", "import", workspace.write("g.gml", 'graph [ node [ id 0 label "a" ] ]'))
    workspace.run('Network("a").set("owner", "ops")')
    workspace.cli("inventory", "import", workspace.write("g.gml", 'graph [ node [ id 0 label "b" ] ]'))
    assert workspace.attributes() == {"b": {"label": "b", "owner": "ops"}}


def test_a_password_that_yaml_takes_for_a_tag_is_refused_unseen(workspace):
    workspace.write("hosts.yaml", "r1:\n  password: !hunter2\n")
    message = workspace.cli("inventory", "import", "hosts.yaml", status=2).stderr
    assert "hosts.yaml:2:" in message and "needs quotes" in message and "hunter2" not in message
