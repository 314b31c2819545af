"""The moments at which a change of leader is most dangerous."""

import json
import signal
import urllib.request

from pages import ROOT
from recorders import Recorders
from workspace import wait_until


def test_a_leader_paused_between_journal_and_device_never_reaches_it(cluster, new_workspace, background):
    workspace = new_workspace(simulated=False)
    devices = Recorders(workspace, ["r1", "r2"])
    first = cluster.serve(workspace)
    second = cluster.serve()
    with first.link() as link:
        task = link.begin(["r1"])
        devices.mark(link, task, "early")
        link(f"{task}/commit", {})

        task = link.begin(["r2"])
        first.proxy.cut(only_answers=True)
        late = background(devices.mark, link, task, "late")
        wait_until(lambda: cluster.sql(f"SELECT count(*) FROM saved WHERE task = {task[7:]}") == "1")
        first.process.send_signal(signal.SIGSTOP)
        first.proxy.mend()  # The news that the intent is durable now waits for it.
        wait_until(second.leads)
        assert wait_until(lambda: second(task)["state"] == "held")
        first.process.send_signal(signal.SIGCONT)
        first.await_log("standing by")
        assert isinstance(late.exception(), OSError)

    assert "another of the team's machines" in second(f"{task}/rollback", {})["setback"]
    assert second(f"{task}/rollback", {"assume_ended": True})["state"] == "rolled-back"
    assert [entry.function for entry in devices.record("r2")] == ["unmark", "unmark"]


def test_a_commit_whose_acknowledgement_is_lost_is_not_forgotten(cluster, workspace, background):
    workspace.add_devices({"r1": {}})
    server = cluster.serve(workspace)
    with server.link() as link:
        for value in "first", "second":
            task = link.begin(["r1"])
            link(f"{task}/set", {"region": 0, "attribute": "x", "value": value})
            if value == "second":
                server.proxy.cut(only_answers=True)
            commit = background(link, f"{task}/commit", {})
            wait_until(lambda: cluster.sql(f"SELECT open FROM tasks WHERE id = {task[7:]}") == "0")
            server.proxy.mend(reset=value == "second")
            assert isinstance(commit.exception(), OSError) == (value == "second")
    server.await_log('"leading"', times=2)
    assert workspace.attributes() == {"r1": {"x": "second"}}


def test_no_write_passes_once_the_lease_has_gone(cluster, workspace, background):
    workspace.add_devices({"r1": {}})
    server = cluster.serve(workspace)
    with server.link() as link, cluster.postgres.session(cluster.database) as session:
        task = link.begin(["r1"])
        link(f"{task}/set", {"region": 0, "attribute": "x", "value": 1})
        # Until this commits, the leader's beats wait, so that it cannot learn of it from them.
        session("BEGIN; UPDATE leases SET epoch = nextval('epochs');")
        commit = background(link, f"{task}/commit", {})
        wait_until(lambda: cluster.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
                                       " AND query LIKE '%require_lease%'") == "1", "the write")
        session("COMMIT;")
        assert isinstance(commit.exception(), OSError)
    server.await_log('"leading"', times=2)
    assert workspace.attributes() == {"r1": {}}


def test_a_merge_that_is_sent_again_to_the_next_leader_is_not_done_again(cluster, workspace):
    examples = ROOT / "examples/services"
    workspace.cli("inventory", "import", examples / "inventory.csv")
    workspace.cli("package", "load", examples / "packages")
    first = cluster.serve(workspace)
    second = cluster.stand_by()

    def merge(server):
        request = urllib.request.Request(
            f"http://127.0.0.1:{server.port}/api/v1/services/merge",
            json.dumps({"data": (examples / "vpn.json").read_text()}).encode(),
            {"Authorization": f"Bearer {cluster.token}", "Idempotency-Key": "vpn"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    answer = merge(first)
    workspace.cli("config", "delete", "/vpn:vpn[name='red']")
    tasks = first("/tasks")
    first.stop()
    wait_until(second.leads)
    assert answer["tasks"] and merge(second) == answer
    assert second("/tasks") == tasks
