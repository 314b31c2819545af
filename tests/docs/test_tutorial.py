"""Follows docs/tutorial.md both ways. The page's own output is checked too."""

import json
import os
import subprocess

import pytest
from pages import blocks

ROUTERS = [f"r{number}" for number in range(6)]


def follow(reader, but):
    reader.follow([block for block in blocks("docs/tutorial.md") if not block.text.startswith(but)])

    def ask(*words):
        command = [os.environ["INTERLOCK"], "-C", reader.home / "tutorial", "--json", *words]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    tasks = ask("task", "list")["tasks"]
    script = next(task for task in tasks if task["name"] == "set_contact.py")
    waves = [task for task in tasks if task["name"] == "upgrade.sfp" and not task["dry_run"]]
    refusal = next(task for task in tasks if "over budget" in task.get("failure", {}).get("message", ""))
    assert refusal["id"] < waves[0]["id"] and script["state"] == "committed"
    assert all(wave["ended"] <= script["locked"] or script["ended"] <= wave["locked"] for wave in waves)
    assert [wave["state"] for wave in waves] == ["committed"] * 4 + ["rolled-back"] + ["committed"] * 5
    for router in ask("inventory", "list", r"r\d")["devices"]:
        assert router["attributes"]["p4_program"] == "programs/filter.p4"
    return ask, script, waves


def test_simulated(reader):
    ask, script, waves = follow(reader, but="# In the lab")
    assert any(script["created"] < wave["ended"] <= script["locked"] for wave in waves)
    for name in ROUTERS:
        device = ask("sim", "show", name)
        assert device["p4_program"] == "programs/filter.p4" and not device["drained"]
        assert ("192.0.2.53" in json.dumps(device["config"])) == (name in ("r2", "r4"))


@pytest.mark.skipif(os.geteuid() != 0, reason="a lab needs root")
def test_in_the_lab(reader):
    follow(reader, but="# Simulated")
