"""Executables as device functions."""

import json
import os

from sshd import PASSWORD, everything_kept
from workspace import wait_until


def test_a_program_gets_values_as_text_and_is_undone_by_its_opposite(real):
    real.add_devices({"a": {"label": "$(touch owned); 'x'", "token": "secret:file:token"}})
    real.write("token", "planted-token")
    real.write("functions/note.sh", '#!/bin/sh\ncat > "$1.json"; printf %s "$2" > "$1.txt"; cat token')
    real.write(
        "functions/mark.yaml",
        "kind: undo-with\nundo: unmark\nrun: {program: [functions/note.sh, mark, '{{ label }}']}",
    )
    real.write(
        "functions/unmark.yaml", "kind: irreversible\nrun: {any: {program: [note.sh, unmark, '{{ name }}']}}"
    )
    real.run("Network('a').apply('mark')", "--dry-run")
    assert not (real.path / "mark.txt").exists()

    task = real.run("Network('a').apply('mark', level=3); 1 / 0", status=4)
    assert (real.path / "mark.txt").read_text() == "$(touch owned); 'x'"
    given = json.loads((real.path / "mark.json").read_text())
    assert (given["device"], given["arguments"], given["attributes"]["token"]) == (
        "a",
        {"level": 3},
        "planted-token",
    )
    (real.path / "functions/note.sh").unlink()
    real.cli("task", "rollback", task["id"])
    assert (real.path / "unmark.txt").read_text() == "a"
    assert b"planted-token" not in everything_kept(real)


def test_a_push_is_undone_by_running_it_on_the_restored_attributes(real):
    real.add_devices({"a": {"firmware": "1", "password": "secret:env:UNSET_AND_UNUSED"}})
    real.write("functions/upgrade.yaml", "run: {program: [sh, -c, 'echo $0 >> installed', '{{ firmware }}']}")
    real.run(
        "a = Network('a'); a.set('firmware', '2'); a.apply(f_upgrade); 1 / 0",
        "--on-failure",
        "rollback",
        status=1,
    )
    assert (real.path / "installed").read_text() == "2\n1\n"

    real.add_devices({"b": {}})
    task = real.run("b = Network('b'); b.set('firmware', '3'); b.apply(f_upgrade)", status=1)
    assert "could not be undone" in task["failure"]["message"]
    assert (real.path / "installed").read_text() == "2\n1\n"


def test_faults_are_named_before_anything_runs(real):
    real.add_devices({"a": {"token": "secret:env:HOME"}})
    for words, cause in (
        ("[absent]", "there is no program absent"),
        ("[echo, '{{ token }}']", "puts a secret in an argument"),
    ):
        real.write("functions/act.yaml", f"kind: irreversible\nrun: {{program: {words}}}")
        task = real.run("Network('a').apply('act')", status=1)
        assert task["state"] == "aborted" and cause in task["failure"]["message"]
    real.write("functions/act.yaml", "kind: test\nrun: {program: [sh, -c, 'echo too warm >&2; exit 3']}")
    assert (
        "exited with status 3:\ntoo warm"
        in real.json("exec", "a", "f_act", status=1)["devices"][0]["message"]
    )


def test_an_overdue_program_is_unknown_until_it_ends_even_to_the_next_server(real):
    real.add_devices({"a": {}})
    real.write(
        "functions/slow.yaml",
        """
        kind: undo-with
        undo: slow_back
        timeout: 0.3
        run: {program: [timeout, 60, sh, -c, 'until [ -e go ]; do sleep 0.02; done']}
        """,
    )
    real.write("functions/slow_back.yaml", "kind: irreversible\nrun: {program: [touch, undone]}")
    task = real.run("Network('a').apply('slow')", status=4)
    assert task["outcomes"]["unknown"] == ["a"]
    real.kill_server()
    assert "still running" in real.json("task", "rollback", task["id"], status=4)["setback"]
    real.write("go", "")
    wait_until(
        lambda: real.cli("task", "rollback", task["id"], status=None).returncode == 0
        or (real.path / "undone").exists()
    )
    assert (real.path / "undone").exists()


def test_a_playbook_reaches_the_device_with_its_settings(real, router):
    label = "{{ lookup('pipe', 'touch owned') }}"
    real.add_devices(
        {
            "edge": {
                **router.settings(1, platform="linux", ssh_key=None, password="secret:env:LOGIN"),
                "label": label,
                "groups": ["routers"],
            }
        }
    )
    real.write(
        "functions/playbooks/label.yml",
        """
        - hosts: routers
          gather_facts: false
          tasks:
            - raw: "printf %s {{ label | quote }} {{ interlock.arguments.more }} > /run/label"
        """,
    )
    real.write(
        "functions/label.yaml",
        "kind: irreversible\nrun: {program: [ansible-playbook, functions/playbooks/label.yml]}",
    )
    environment = {
        **os.environ,
        "LOGIN": PASSWORD,
        "LC_ALL": "C.UTF-8",
        "ANSIBLE_SSH_ARGS": "-C",
        "ANSIBLE_HOME": str(real.path / "ansible"),
    }
    real.run("Network('edge').apply('label', more='+')", env=environment)
    assert router.path_inside("/run/label").read_text() == label + "+"
    assert PASSWORD.encode() not in everything_kept(real)
