"""Device operations that go through the database to a worker."""

import pytest
from cluster import Refused
from netconfd import Netconfd
from recorders import Recorders
from workspace import wait_until


def mark_and_commit(server, devices, names, tag):
    with server.link() as link:
        task = link.begin(names)
        devices.mark(link, task, tag)
        assert link(f"{task}/commit", {})["state"] == "committed"


def test_each_device_is_reached_from_its_region_and_no_secret_shows(cluster, new_workspace):
    workspace = new_workspace(simulated=False)
    east = [f"east{number}" for number in range(6)]
    devices = Recorders(workspace, east + ["west"])
    workspace.write("functions/tell.yaml",
                    f"kind: irreversible\nrun: {{program: [cp, /dev/stdin, {devices.folder}/told]}}")
    server = cluster.serve(workspace)
    workers = [cluster.work("east.*"), cluster.work("east.*")]
    mark_and_commit(server, devices, east + ["west"], "one")
    members = {devices.record(name)[0].member for name in east}
    assert members <= {worker.workspace.path.name for worker in workers}
    assert devices.record("west")[0].member == workspace.path.name

    workspace.cli("inventory", "import", workspace.write("hosts.csv", "name,password\neast9,xyzzy-plugh"))
    workspace.run('Network(["east9"]).apply("tell")')
    assert "xyzzy-plugh" in (devices.folder / "told").read_text()
    assert not cluster.postgres.holds(b"xyzzy-plugh")

    for worker in workers:
        worker.stop()
    mark_and_commit(server, devices, east, "two")
    assert devices.record("east0")[-1] == ("end", "mark", "two", workspace.path.name)
    assert cluster.sql("SELECT count(*) FROM operations") == "0"


def test_simulated_devices_are_the_same_from_every_machine(cluster, workspace):
    workspace.add_devices({"r1": {"x": 1}, "r2": {}})
    cluster.serve(workspace)
    cluster.work(".*")
    workspace.cli("sim", "fail", "r2", "push")
    task = workspace.run('net = Network("r.")\nnet.apply(f_drain)\nnet.apply(f_push)', status=4)
    assert workspace.sim("r1")["attributes"]["x"] == 1
    workspace.cli("task", "rollback", task["id"])
    assert workspace.sim("r2")["calls"] == ["drain", "push", "push", "undrain"]


def test_a_lost_workers_operation_is_in_doubt(cluster, new_workspace, background):
    workspace = new_workspace(simulated=False)
    devices = Recorders(workspace, ["r1"])
    server = cluster.serve(workspace)
    worker = cluster.work(".*")
    with server.link() as link, devices.stalled("r1"):
        task = link.begin(["r1"])
        marking = background(devices.mark, link, task, "one")
        wait_until(lambda: devices.record("r1"))
        worker.kill()
        with pytest.raises(Refused, match="outcome unknown: its worker was lost"):
            marking.result()
        assert link(f"{task}/commit", {})["state"] == "held"
        assert "may still be running" in link(f"{task}/rollback", {})["setback"]
    assert {entry.function for entry in devices.record("r1")} == {"mark"}


def test_a_new_leader_waits_for_what_a_worker_is_doing_for_the_old_one(cluster, new_workspace, background):
    workspace = new_workspace(simulated=False)
    devices = Recorders(workspace, ["r1"])
    server = cluster.serve(workspace)
    cluster.work(".*")
    with server.link() as link, devices.stalled("r1"):
        task = link.begin(["r1"])
        background(devices.mark, link, task, "one")
        wait_until(lambda: devices.record("r1"))
        server.kill()
        server.start()
        wait_until(lambda: server.leads() and server(task)["state"] == "held")
        assert "a worker is still" in server(f"{task}/rollback", {"assume_ended": True})["setback"]
    wait_until(lambda: server(f"{task}/rollback", {"assume_ended": True})["state"] == "rolled-back")
    assert [entry[:2] for entry in devices.record("r1")] == [
        ("begin", "mark"), ("end", "mark"), ("begin", "unmark"), ("end", "unmark")]


def test_an_atomic_netconf_push_is_confirmed_by_the_worker_that_holds_its_session(cluster, new_workspace):
    routers = Netconfd([], [])
    try:
        workspace = new_workspace(simulated=False)
        workspace.add_devices(routers.devices(0, 1))
        cluster.serve(workspace)
        for _ in range(3):
            cluster.work(".*")
        workspace.cli("device", "sync-from", ".*")  # The leader gets the devices' modules from the workers.
        for speed in 50, 60:
            workspace.run(f"net = Network('r.'); net.config.set('/pump/speed', {speed}); net.apply(f_push)")
        assert [routers.values(index, "speed") for index in range(2)] == [["60"]] * 2
    finally:
        routers.close()
