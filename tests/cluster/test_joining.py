"""Moving a workspace's store to PostgreSQL, and joining one that is there."""

import shutil

import pytest
from cluster import Refused
from postgres import PASSWORD
from workspace import wait_until

DRAIN = 'Network(["r1"]).apply(f_drain)'


def state_of(workspace):
    lists = [workspace.json(kind, "list") for kind in ("inventory", "task", "token")]
    return lists, workspace.sim("r1")


def test_a_workspace_moves_with_all_that_it_had_and_a_new_one_takes_over(cluster, workspace):
    workspace.add_devices({"r1": {"note": "\0é"}, "R2": {}}, [("r1", "a", "R2", "b")])
    cluster.token = workspace.json("token", "create", "early", "--role", "admin")["token"]
    held = workspace.run(DRAIN + "\n1 / 0", status=4)["id"]
    before = state_of(workspace)
    first = cluster.serve(workspace)
    assert state_of(workspace) == before
    assert not (workspace.path / ".interlock/store.db").exists()

    second = cluster.serve()
    with pytest.raises(Refused, match="^this server is a standby$"):
        second("/tasks")
    assert first.leads() and not second.leads()
    assert f"the leader is process {first.process.pid}" in wait_until(
        lambda: (said := second.workspace.cli("task", "list", status=None).stderr).count("leader") and said)
    first.stop()
    wait_until(second.leads)
    assert state_of(second.workspace) == before
    assert second(f"/tasks/{held}/rollback", {})["state"] == "rolled-back"
    assert second.workspace.sim("r1")["calls"] == ["drain", "undrain"]
    assert "use --server" in workspace.cli("status", status=None).stderr
    assert workspace.json("team")["leader"]["pid"] == second.process.pid

    second.workspace.cli("stop")
    assert workspace.tasks_in("rolled-back")
    assert PASSWORD not in first.log() + second.log() + workspace.cli("team").stdout


def test_two_stores_are_never_mixed_or_lost(cluster, new_workspace):
    first, second = new_workspace(), new_workspace()
    first.add_devices({"r1": {}})
    second.add_devices({"r2": {}})
    assert first.json("store", "move", cluster.url)["moved"] == {"devices": 1, "links": 0, "tasks": 1}
    assert first.json("store", "move", cluster.url)["moved"] is None
    assert "has one of its own" in second.cli("serve", "--store", cluster.url, status=3).stderr
    assert list(second.attributes()) == ["r2"]

    empty = cluster.postgres.url(cluster.postgres.new_database())
    assert "holds no store" in first.cli("serve", "--store", empty, status=3).stderr
    assert list(first.attributes()) == ["r1"]
    first.cli("stop")
    cluster.sql("UPDATE format SET number = 99")
    assert "has format 99" in first.cli("status", status=None).stderr
    cluster.sql("DROP SCHEMA interlock CASCADE")
    assert "holds no store" in first.cli("status", status=None).stderr


def test_a_copy_of_the_workspace_that_moved_joins_unless_it_has_changed(cluster, new_workspace):
    original, same, changed = new_workspace(), new_workspace(), new_workspace()
    original.add_devices({"r1": {}})
    held = original.run(DRAIN + "\n1 / 0", status=4)["id"]
    original.add_devices({"r2": {}})
    original.cli("stop")
    for copy in same, changed:
        shutil.copytree(original.path, copy.path, dirs_exist_ok=True)
    original.cli("store", "move", cluster.url)
    changed.cli("task", "release", held, status=None)
    changed.cli("store", "move", cluster.url, status=3)
    assert same.json("store", "move", cluster.url)["moved"] is None


@pytest.mark.parametrize("committed", [False, True])
def test_a_move_that_was_cut_short_is_finished(cluster, workspace, committed):
    workspace.add_devices({"r1": {}})
    workspace.cli("store", "move", cluster.url)
    state = workspace.path / ".interlock"
    shutil.copy(next(state.glob("set-aside-*/store.db")), state)
    if not committed:
        cluster.sql("TRUNCATE facts, devices, tasks, journal, mentions, versions")
    workspace.add_devices({"r2": {}})
    assert cluster.sql("SELECT count(*) FROM devices") == "2"
    assert not (state / "store.db").exists()


def test_a_server_on_demand_makes_way_and_a_wrong_database_can_be_left(cluster, workspace, new_workspace):
    standby = new_workspace()
    standby.cli("store", "move", cluster.postgres.url(cluster.postgres.new_database()))
    cluster.token = workspace.json("token", "create", "early", "--role", "admin")["token"]
    workspace.cli("store", "move", cluster.url)
    workspace.cli("status")
    wait_until(cluster.serve(standby).leads, timeout=30)
    assert cluster.leader()("/whoami")["name"] == "early"


def test_a_new_workspace_founds_a_team_only_when_told_to(cluster, new_workspace):
    new = new_workspace(simulated=False)
    assert new.attributes() == {}
    assert "holds no store" in new.cli("serve", "--store", cluster.url, status=3).stderr
    assert cluster.sql("SELECT count(*) FROM pg_namespace WHERE nspname = 'interlock'") == "0"
    assert not (new.path / ".interlock/team.json").exists()
    new.cli("store", "move", cluster.url)
    assert cluster.serve(new).leads()


def test_a_bad_address_changes_nothing_and_shows_no_password(cluster, workspace):
    workspace.add_devices({"r1": {}})
    for url, cause in [(cluster.url.replace(PASSWORD, PASSWORD + "x"), "authentication failed"),
                       (cluster.url + "x", "does not exist"),
                       (cluster.url + "?colour=red", "unknown parameter")]:
        failed = workspace.cli("--json", "serve", "--store", url, status=None)
        assert failed.returncode != 0 and cause in failed.stderr
        assert PASSWORD not in failed.stderr + failed.stdout
    assert list(workspace.attributes()) == ["r1"]


def test_imported_passwords_reach_the_team_but_not_its_database(cluster, workspace, new_workspace):
    first = cluster.serve(workspace)
    second = cluster.stand_by()
    workspace.cli("inventory", "import", workspace.write("hosts.csv", "name,password\nr1,simsim"))
    secrets = ".interlock/secrets.json"
    stored = cluster.sql("SELECT digest FROM files")
    workspace.write(secrets, (workspace.path / secrets).read_text().replace("simsim", "sesame"))
    wait_until(lambda: cluster.sql("SELECT digest FROM files") != stored, "the edit")
    workspace.write(secrets, '{"oops')
    first.await_log("keeps the last")
    first.stop()
    wait_until(second.leads)
    assert "sesame" in (second.workspace.path / secrets).read_text()
    assert not cluster.postgres.holds(b"sesame")

    second.stop()
    stranger = new_workspace()
    assert "copy .interlock/vault.key" in stranger.cli("serve", "--store", cluster.url, status=3).stderr
    shutil.copy(workspace.path / ".interlock/vault.key", stranger.path / ".interlock")
    assert list(stranger.attributes()) == ["r1"]
    assert "sesame" in (stranger.path / secrets).read_text()
