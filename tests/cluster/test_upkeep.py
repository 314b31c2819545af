"""Backups, the integrity check and pruning, on both stores."""

import contextlib
import sqlite3

import pytest
from workspace import wait_until


@pytest.fixture(params=["sqlite", "postgres"])
def alter(request, workspace):
    """Puts the workspace on each store. The result runs SQL there."""
    if request.param == "postgres":
        cluster = request.getfixturevalue("cluster")
        workspace.cli("store", "move", cluster.url)
        return cluster.sql

    def run(statement):
        with contextlib.closing(sqlite3.connect(workspace.path / ".interlock/store.db")) as database:
            database.executescript(statement)

    return run


def contents_of(workspace):
    return (workspace.attributes(), workspace.json("task", "list"), workspace.sim("r1"),
            (workspace.path / ".interlock/secrets.json").read_text())


def test_a_backup_restores_to_either_store(alter, workspace, new_workspace, postgres, tmp_path):
    workspace.cli("inventory", "import", workspace.write("hosts.csv", "name,password\nr1,backed-up"))
    held = workspace.run('Network(["r1"]).apply(f_drain)\n1 / 0', status=4)["id"]
    before, backup = contents_of(workspace), tmp_path / "backup.db"
    assert workspace.json("store", "backup", backup) == {"devices": 1, "links": 0, "tasks": 2}
    assert backup.stat().st_mode & 0o777 == 0o600
    workspace.cli("store", "backup", backup, status=2)
    assert "no/b.db: its folder" in workspace.cli("store", "backup", "no/b.db", status=2).stderr
    assert "is a folder" in workspace.cli("store", "restore", tmp_path, status=2).stderr

    for options in [], ["--store", postgres.url(postgres.new_database())]:
        other = new_workspace()
        other.cli("store", "restore", backup, *options)
        assert contents_of(other) == before
        other.cli("task", "rollback", held)
        assert not other.sim("r1")["drained"]
        other.cli("store", "check")


def test_a_store_in_use_is_replaced_only_on_request_and_is_kept(alter, workspace, new_workspace, tmp_path):
    workspace.add_devices({"r1": {}})
    backup = tmp_path / "backup.db"
    workspace.cli("store", "backup", backup)
    workspace.add_devices({"r2": {}})
    assert "--replace" in workspace.cli("store", "restore", backup, status=3).stderr
    for content in b"", b"not a database" * 100, backup.read_bytes()[:30_000]:
        (tmp_path / "bad.db").write_bytes(content)
        refusal = workspace.cli("store", "restore", "--replace", tmp_path / "bad.db", status=2)
        assert "bad.db cannot be restored" in refusal.stderr
    assert list(workspace.attributes()) == ["r1", "r2"]

    workspace.cli("stop")
    replaced = workspace.json("store", "restore", "--replace", backup)["replaced"]
    assert list(workspace.attributes()) == ["r1"]
    kept = replaced if replaced.endswith(".db") else replaced + "/store.db"
    with contextlib.closing(sqlite3.connect(kept)) as database:
        assert database.execute("SELECT count(*) FROM devices").fetchone() == (2,)


def test_a_store_with_open_tasks_is_replaced_only_on_a_persons_word(alter, workspace, tmp_path):
    workspace.add_devices({"r1": {}})
    workspace.cli("store", "backup", tmp_path / "backup.db")
    workspace.run('Network(["r1"]).apply(f_drain)\n1 / 0', status=4)
    restore = ["store", "restore", "--replace", tmp_path / "backup.db"]
    assert "open tasks (2)" in workspace.cli(*restore, status=3).stderr
    assert workspace.tasks_in("held")
    workspace.cli("stop")
    workspace.cli(*restore, "--assume-ended")
    assert not workspace.tasks_in("held")


def test_no_restore_loses_a_teams_rules_or_leads_a_member_astray(cluster, workspace, new_workspace, tmp_path):
    workspace.add_devices({"r1": {}})
    workspace.cli("store", "backup", tmp_path / "lone.db")
    workspace.write("rules/a.sfp",
                    'constraint global a { count (d in devices "r1" where $d.drained false) >= 1 }')
    workspace.cli("store", "move", cluster.url)
    workspace.cli("store", "backup", tmp_path / "team.db")
    scratch = cluster.postgres.url(cluster.postgres.new_database())
    drill = workspace.cli("store", "restore", "--replace", tmp_path / "team.db", "--store", scratch, status=3)
    assert "from a new workspace" in drill.stderr
    assert "hunter2" not in workspace.cli("store", "restore", scratch, status=2).stderr

    lone, member = new_workspace(), new_workspace(simulated=False)
    lone.cli("store", "restore", tmp_path / "team.db")
    member.cli("store", "move", cluster.url)
    member.cli("store", "restore", "--replace", tmp_path / "lone.db")
    for restored in lone, member:
        restored.run('Network(["r1"]).apply(f_drain)', status=3)


def test_a_leader_starts_again_from_what_is_restored_under_it(cluster, workspace, tmp_path):
    workspace.add_devices({"r1": {}})
    server = cluster.serve(workspace)
    workspace.cli("store", "backup", tmp_path / "backup.db")
    workspace.add_devices({"r2": {}})
    workspace.cli("store", "restore", "--replace", tmp_path / "backup.db")
    server.await_log('"leading"', times=2)
    assert list(workspace.attributes()) == ["r1"]


def test_the_check_names_each_kind_of_damage(alter, workspace):
    workspace.write("templates/a.j2", "text")
    if (workspace.path / ".interlock/team.json").exists():
        workspace.cli("publish")
    workspace.add_devices({"r1": {}, "r2": {}, "r3": {}}, [("r1", "a", "r2", "b")])
    workspace.run('Network(["r1"]).apply(f_drain)\n1 / 0', status=4)
    assert workspace.json("store", "check")["sound"]
    workspace.cli("stop")
    alter("DELETE FROM devices WHERE name = 'r2'; UPDATE devices SET notes = '{' WHERE name = 'r3';"
          "DELETE FROM tasks WHERE id = 1; UPDATE journal SET entry = '[' WHERE task = 2;"
          "INSERT INTO saved VALUES (9, 0, 'x'); INSERT INTO tasks VALUES (8, 0, '7', 0);"
          "DELETE FROM libraries")
    faults = "\n".join(workspace.json("store", "check", status=1)["faults"])
    for fault in ["end that does not exist: r1:a -- r2:b", "devices whose record is not JSON: r3",
                  "is not JSON: 2", "a journal but do not exist: 1", "names but that do not exist: 1",
                  "saved states: 9", "summary is malformed: 8", "missing or altered"]:
        assert fault in faults
    alter("""UPDATE devices SET attributes = '{"password":"secret:store:gone"}'""")
    faults = "\n".join(workspace.json("store", "check", status=1)["faults"])
    assert "secrets.json lacks: r1" in faults


@pytest.mark.parametrize("which", ["min", "max"])
def test_the_check_finds_one_missing_journal_entry(alter, workspace, which):
    def faults():
        return workspace.json("store", "check", status=None)["faults"]

    workspace.add_devices({"r1": {}, "r2": {}})
    workspace.run('Network(["r1"]).apply(f_drain)')
    workspace.run('Network(["r2"]).apply(f_drain)\n1 / 0', status=4)
    assert faults() == []
    workspace.cli("stop")
    alter("DELETE FROM journal WHERE task > 1 AND (task, sequence) IN"
          f" (SELECT task, {which}(sequence) FROM journal GROUP BY task)")
    assert faults() == ["tasks whose journal lacks entries: 2, 3"]


def test_pruning_spares_what_is_recent_open_or_needed(alter, workspace):
    def ids():
        return [task["id"] for task in workspace.json("task", "list")["tasks"]]

    workspace.add_devices({"r1": {}, "r2": {}, "r3": {}})
    workspace.cli("sim", "fail", "r3", "drain")
    script = workspace.script('Network("r.").apply(f_drain)')
    workspace.cli("run", "--each", 1, "--over", "r.", script, status=4)
    for value in 1, 2:
        workspace.run(f'Network(["r1"]).set("x", {value})')
    assert ids() == [1, 2, 3, 4, 5, 6]
    assert "history_days" in workspace.cli("store", "prune", status=2).stderr
    assert workspace.json("store", "prune", "--days", 1)["tasks"] == 0
    assert workspace.json("store", "prune", "--days", 0, "--dry-run")["tasks"] == 2
    assert workspace.json("store", "prune", "--days", 0)["tasks"] == 2
    assert ids() == [2, 3, 4, 6]
    assert [past["task"] for past in workspace.json("inventory", "history", "r1")["history"]] == [2, 6]
    workspace.cli("store", "check")
    workspace.cli("task", "rollback", 4)


def test_a_server_prunes_by_its_setting(workspace):
    workspace.add_devices({"r1": {}})
    workspace.add_devices({"r2": {}})
    workspace.cli("stop")
    with contextlib.closing(sqlite3.connect(workspace.path / ".interlock/store.db")) as database:
        database.executescript("""UPDATE tasks SET summary = replace(summary, '"ended":"2', '"ended":"1')""")
    workspace.write("interlock.yaml", "history_days: 30")
    wait_until(lambda: [task["id"] for task in workspace.json("task", "list")["tasks"]] == [2])
