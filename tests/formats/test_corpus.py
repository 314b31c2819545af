"""Public inventories, against their counts and the values that Nornir and Ansible resolve."""

import json
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("INTERLOCK_CORPUS", "")).resolve() / "data/inventories"
CASES = json.loads((FOLDER / "expected.json").read_text()) if "INTERLOCK_CORPUS" in os.environ else {}


def ansible_groups(listing, host):
    groups = {name for name, group in listing.items() if host in group.get("hosts", [])}
    children = {name: set(group.get("children", [])) for name, group in listing.items()}
    while more := {name for name in listing if groups & children[name]} - groups:
        groups |= more
    return sorted(groups - {"all", "ungrouped"})


def oracle_values(case, host):
    oracle = json.loads((FOLDER / case["resolved"]).read_text())
    if case["format"] == "ansible":
        return {**oracle["_meta"]["hostvars"].get(host, {}), "groups": ansible_groups(oracle, host)}
    fields = oracle[host]
    return {**fields.pop("data"), **{name: value for name, value in fields.items() if value is not None}}


@pytest.mark.parametrize("name", CASES)
def test_case(workspace, name):
    case = CASES[name]
    if case.get("must_fail") or "declared_count" in case:
        message = workspace.json("inventory", "import", FOLDER / name, status=2)["error"]["message"]
        assert ("hosts:5:" if case.get("must_fail") else "counts 221 interfaces") in message
        return
    assert workspace.json("inventory", "import", FOLDER / name)["format"] == case["format"]
    listing = workspace.json("inventory", "list")
    assert (len(listing["devices"]), len(listing["links"])) == (case["devices"], case["links"])
    if "names" in case:
        assert [device["name"] for device in listing["devices"]] == case["names"]
    for device in listing["devices"] if "resolved" in case else []:
        device["attributes"].pop("connection", None)
        password = device["attributes"].pop("password", "")
        assert password == "" or password.startswith("secret:store:")
        assert device["attributes"] == oracle_values(case, device["name"])
    assert workspace.json("inventory", "import", FOLDER / name / case.get("entry", ""))["changes"] == []
