"""Imports and exports, against the real ansible-inventory and by round trip."""

import csv
import io
import json
import os
import random
import subprocess

import pytest

AWKWARD = {
    "zürich 1": {"rt": "65000:10", "os": "17.10", "vlan": "010", "country": "NO", "asn": 65001, "big": 1e22,
                 "note": "=1+1", "text": 'a "b",\nc\x85\u2028', "nested": {"a": [1, None, "yes"]},
                 "groups": ["core", "eu-west"]},
    "r2": {"host": "192.0.2.2", "port": 2222, "platform": "arista_eos", "password": "secret:env:PW",
           "groups": []},
}


def ansible_inventory(path):
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "ANSIBLE_INVENTORY_UNPARSED_FAILED": "1"}
    done = subprocess.run(["ansible-inventory", "-i", path, "--list"], stdin=subprocess.DEVNULL,
                          capture_output=True, check=True, env=environment)
    return json.loads(done.stdout)


def write_random_inventory(workspace, chance):
    """Hosts in tangled groups, with the same few variables set in every place that Ansible looks."""
    def values(place):
        return {name: place for name in chance.sample("abcdefgh", 2)}

    groups = [f"g{number}" for number in chance.sample(range(30), 12)]
    lines = ["lone", "[all:vars]", "a=all", "[ungrouped:vars]", "b=ungrouped"]
    for at, group in enumerate(groups):
        lines.append(f"[{group}]")
        for first in chance.sample(range(1, 40), 4):
            own = [f"{name}='{group} {first}'" for name in values(group) if chance.random() < 0.2]
            lines.append(" ".join([f"r[{first:02}:{first + 1:02}]:{2200 + at}", *own]))
        lines += [f"[{group}:children]", *(child for child in groups[at + 1:] if chance.random() < 0.15)]
        lines += [f"[{group}:vars]", *(f"{name} = {value}" for name, value in values(group).items())]
        lines.append(f"ansible_group_priority={chance.choice([1, 1, 5])}")
    workspace.write("inventory/hosts", "\n".join(lines))
    for name in [*chance.sample(groups, 4), "all"]:
        workspace.write(f"inventory/group_vars/{name}/x.yml", json.dumps(values(f"file {name}")))
    for number in chance.sample(range(1, 40), 6):
        workspace.write(f"inventory/host_vars/r{number:02}.yaml", json.dumps(values("host file")))


@pytest.mark.parametrize("seed", range(3))
def test_random_inventories_resolve_as_in_ansible(new_workspace, seed):
    files, listed = new_workspace(), new_workspace()
    write_random_inventory(files, random.Random(seed))
    listing = ansible_inventory(files.path / "inventory")
    files.cli("inventory", "import", "inventory")
    listed.cli("inventory", "import", listed.write("list.json", json.dumps(listing)))
    devices = files.attributes()
    assert listed.attributes() == devices
    for values in devices.values():
        del values["connection"], values["groups"]
    assert devices == listing["_meta"]["hostvars"]


def test_an_export_loads_in_ansible(workspace):
    workspace.add_devices({**AWKWARD, "rack[1]:22": {"motd": "{{ 7 * 7 }}"}})
    warnings = workspace.cli("inventory", "export", "--format", "ansible", "-o", "out.yml").stderr
    assert "rack_1__22" in warnings
    listing = ansible_inventory(workspace.path / "out.yml")
    hosts = listing["_meta"]["hostvars"]
    assert {**hosts["zürich 1"], "groups": ["core", "eu-west"]} == AWKWARD["zürich 1"]
    assert listing["eu-west"] == {"hosts": ["zürich 1"]}
    assert hosts["rack_1__22"] == {"motd": {"__ansible_unsafe": "{{ 7 * 7 }}"}}
    assert [hosts["r2"][f"ansible_{name}"] for name in ("host", "port", "network_os", "password")] == [
        "192.0.2.2", 2222, "arista.eos.eos", "{{ lookup('env', 'PW') }}"]


@pytest.mark.parametrize("form, path", [
    ("json", "out.json"), ("csv", "out.csv"), ("nornir", "out"), ("ansible", "out.yml")])
def test_an_export_imports_again(new_workspace, form, path):
    first, second = new_workspace(), new_workspace()
    first.add_devices(AWKWARD, [("r2", "e1", "zürich 1", "e2")])
    first.cli("inventory", "export", "--format", form, "-o", second.path / path)
    second.cli("inventory", "import", path)
    for name, values in second.attributes().items():
        for attribute, value in AWKWARD[name].items():
            assert values[attribute] == value or (attribute == "big" and float(values[attribute]) == value)
    assert len(second.attributes()) == 2
    if form == "csv":
        first.cli("inventory", "export", "--links", "-o", second.path / "links.csv")
        second.cli("inventory", "import", "links.csv")
    if form in ("json", "csv"):
        assert second.json("inventory", "list")["links"] == first.json("inventory", "list")["links"]


def test_a_formula_stays_text_in_a_spreadsheet(workspace):
    workspace.add_devices({"=cmd": {"@note": "=1+1", "offset": -5}})
    text = workspace.json("inventory", "export", "--format", "csv")["content"]
    assert list(csv.reader(io.StringIO(text))) == [["name", "'@note", "offset"], ["'=cmd", "'=1+1", "-5"]]
