"""Which sources may name this machine's secrets."""

import json
import os

import pytest

REFERENCES = ["secret:env:HOME", "secret:file:/etc/hostname", "secret:command:routers", "secret:store:mine"]


def only_device(workspace):
    (device,) = workspace.json("inventory", "list")["devices"]
    return device["attributes"], sorted(device.get("unresolved", {}))


@pytest.mark.parametrize("name, text", [
    ("d.csv", "name,password\nr1,secret:env:PW"),
    ("hosts.yaml", "r1:\n  password: secret:env:PW"),
    ("hosts.ini", """r1 password="{{ lookup('env', 'PW') }}" """),
])
def test_a_reference_is_live_only_in_a_trusted_file(workspace, tmp_path_factory, name, text):
    outside = tmp_path_factory.mktemp("outside") / name
    outside.write_text(text)
    assert "--trust-references" in workspace.cli("inventory", "import", outside).stdout
    attributes, unresolved = only_device(workspace)
    assert (attributes["password"], unresolved) == ("untrusted:secret:env:PW", ["password"])
    for source in [outside, "--trust-references"], [workspace.write(name, text)]:
        workspace.cli("inventory", "import", *source)
        attributes, unresolved = only_device(workspace)
        assert (attributes["password"], unresolved) == ("secret:env:PW", [])


def test_netbox_names_no_secret_and_no_login_even_from_inside_the_workspace(workspace):
    references = [*REFERENCES, "secret:store:0123456789abcde"]
    row = {"id": 1, "name": "r1", "config_context": {"a": references}, "custom_fields": {"password": "own"},
           "description": "secret: no", "connection": {"ssh_config": "x"}, "accept_new_host_keys": True}
    workspace.cli("inventory", "import", workspace.write("devices.json", json.dumps({"results": [row]})))
    attributes, unresolved = only_device(workspace)
    assert attributes.pop("cf_password").startswith("secret:store:")
    assert attributes == {"id": 1, "description": "secret: no",
                          "config_context": {"a": [f"untrusted:{text}" for text in references]}}
    assert unresolved == ["config_context"]


def test_an_export_keeps_its_stored_passwords_and_a_link_gets_no_reference(workspace, tmp_path_factory):
    workspace.cli("inventory", "import", workspace.write("d.csv", "name,password\nr1,[123]\nr2,"))
    listing = workspace.json("inventory", "list")
    assert listing["devices"][0]["attributes"]["password"].startswith("secret:store:")
    listing["links"] = [{"a_end": "r1", "z_end": "r2", "attributes": {"note": REFERENCES[0]}}]
    outside = tmp_path_factory.mktemp("outside") / "out.json"
    outside.write_text(json.dumps(listing))
    assert "`note`" in workspace.json("inventory", "import", outside)["unresolved"][0]["why"]
    after = workspace.json("inventory", "list")
    assert after["devices"] == listing["devices"]
    assert after["links"][0]["attributes"] == {"note": "untrusted:secret:env:HOME"}


def test_a_foreign_topology_cannot_log_in_with_a_variable(workspace, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "a.clab.yml"
    outside.write_text("name: a\ntopology:\n  nodes:\n    r1:\n      kind: linux\n      image: $IMAGE\n"
                       "      credentials:\n        password: $KEY\n")
    environment = {**os.environ, "KEY": "planted", "IMAGE": "debian"}
    for options, expected in ([], ["password"]), (["--trust-references"], []):
        workspace.cli("inventory", "import", outside, *options, env=environment)
        attributes, unresolved = only_device(workspace)
        assert (attributes["image"], unresolved) == ("debian", expected)


@pytest.mark.parametrize("name, text, withheld", [
    ("d.csv", "name,ssh_config,known_hosts,accept_new_host_keys,ssh_key\nr1,a,b,yes,c",
     ["accept_new_host_keys", "known_hosts", "ssh_config"]),
    ("hosts.yaml", "r1:\n  connection_options: {netmiko: {extras: {ssh_config_file: a}}}", ["connection"]),
    ("hosts.ini", "r1 ansible_ssh_args='-o UserKnownHostsFile=a'", ["ansible_ssh_args", "connection"]),
    ("hosts.ini", "r1 ansible_ssh_executable=a ansible_user=b", ["ansible_ssh_executable"]),
    ("hosts.ini", "r1 ansible_host_key_checking=False", ["ansible_host_key_checking"]),
])
def test_only_a_trusted_file_names_programs_and_host_keys(workspace, tmp_path_factory, name, text, withheld):
    outside = tmp_path_factory.mktemp("outside") / name
    outside.write_text(text)
    assert "--trust-references" in workspace.cli("inventory", "import", outside).stdout
    assert only_device(workspace)[1] == withheld
    workspace.cli("inventory", "import", outside, "--trust-references")
    assert only_device(workspace)[1] == []


def test_a_foreign_ssh_configuration_is_never_read(new_workspace, tmp_path_factory):
    workspace, outside = new_workspace(simulated=False), tmp_path_factory.mktemp("outside")
    (outside / "config").write_text(f"ProxyCommand touch {outside}/ran\n")
    (outside / "d.csv").write_text(f"name,driver,host,ssh_config\nr1,linux,127.0.0.1,{outside}/config")
    for options, ran in ([], False), (["--trust-references"], True):
        workspace.cli("inventory", "import", outside / "d.csv", *options)
        answer = workspace.cli("exec", "r1", "uptime", status=1)
        assert (outside / "ran").exists() == ran
        assert ("--trust-references" in answer.stdout + answer.stderr) != ran


def import_from_outside(workspace, tmp_path_factory, attributes, *options):
    outside = tmp_path_factory.mktemp("outside") / "d.json"
    outside.write_text(json.dumps({"devices": [{"name": "r1", "attributes": attributes}]}))
    return workspace.json("inventory", "import", outside, "--source", "theirs", *options)


def test_a_foreign_reference_is_disarmed_as_a_key_too(workspace, tmp_path_factory):
    import_from_outside(workspace, tmp_path_factory, {"users": {"secret:env:HOME": 1, "t": 2}})
    assert only_device(workspace) == ({"users": {"t": 2, "untrusted:secret:env:HOME": 1}}, ["users"])


def test_a_foreign_file_names_keys_only_where_people_keep_theirs(workspace, tmp_path_factory):
    usual = ["~/.ssh/id_ed25519", "/home/ops/aws.pem", "../keys/lab", "dev/key", "/etc/ansible/key"]
    others = ["/etc/ssh/ssh_host_rsa_key", "/tmp/../dev/stdin", "~/../../proc/1/fd/3", ".interlock/lab/key"]
    hosts = tmp_path_factory.mktemp("outside") / "hosts.ini"
    lines = [f"r{n} ansible_private_key_file={key}" for n, key in enumerate(usual + others)]
    hosts.write_text("\n".join(lines))
    report = workspace.json("inventory", "import", hosts)
    assert [warning["what"] for warning in report["warnings"]] == [", ".join(sorted(usual))]
    withheld = [sorted(each.get("unresolved", {})) for each in workspace.json("inventory", "list")["devices"]]
    assert withheld == [[]] * len(usual) + [["ansible_private_key_file", "connection"]] * len(others)


@pytest.mark.parametrize("name, path", [
    ("p4_program", "/srv/other.p4"), ("p4_include", ["include", "../other"]), ("p4_traffic", "a/../../other"),
    ("p4_entries", ".interlock/secrets.json"), ("p4_target", "/srv/other"), ("p4_socket", "/srv/other")])
def test_a_foreign_file_names_no_p4_file_outside_the_workspace(workspace, tmp_path_factory, name, path):
    own = {"p4_program": "./programs/wire.p4", "p4_target": "paper"}
    import_from_outside(workspace, tmp_path_factory, {**own, name: path})
    attributes, unresolved = only_device(workspace)
    assert unresolved == [name] and "untrusted:" in str(attributes[name])
    refused = workspace.run("Network('r1').apply(f_upgrade)", status=3)
    assert "--trust-references" in refused["failure"]["message"]
    import_from_outside(workspace, tmp_path_factory, {**own, name: path}, "--trust-references")
    assert only_device(workspace) == ({**own, name: path}, [])
