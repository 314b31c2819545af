"""The files that a team's servers agree on."""

import os

import pytest
from cluster import Refused
from workspace import wait_until

RULE = 'constraint global one_serves { count (d in devices "r.*" where $d.drained false) >= 1 }'
DRAIN_ALL = 'Network("r.*").apply(f_drain)'
GOAL = """
    class Router {
      drained false
      action drain { postcondition { $this.drained true } }
    }
    devices "r.*" as Router
    constraint goal { $r1.drained true
                      $r2.drained true }
    """


def test_only_what_is_published_counts_and_it_can_be_gone_back_on(cluster, workspace, new_workspace):
    workspace.add_devices({"r1": {}, "r2": {}})
    first = cluster.serve(workspace)
    second = cluster.serve()
    checkout = new_workspace()
    remote = {"env": {**os.environ, "INTERLOCK_SERVER": f"http://127.0.0.1:{first.port}",
                      "INTERLOCK_TOKEN": cluster.token}}
    for folder in checkout, workspace:
        folder.write("rules/all.sfp", '#include file("../common/serve.sfp")')
        folder.write("common/serve.sfp", RULE)
        folder.write("functions/blink.yaml", "kind: irreversible\nsets: {blinked: true}")
    (checkout.path / "templates/logo.bin").write_bytes(b"\0\xff")
    assert workspace.json("rules", "check")["rules"] == []
    assert "not those of the last version" in workspace.cli("versions").stderr

    assert checkout.json("publish", "-m", "Keep one", **remote)["number"] == 2
    assert not checkout.json("publish", **remote)["changed"]
    first.stop()
    wait_until(second.leads)
    assert (second.workspace.path / ".interlock/published/templates/logo.bin").read_bytes() == b"\0\xff"
    with second.link() as link:
        task = link.begin(["r1", "r2"])
        link(f"{task}/apply", {"region": 0, "function": "blink"})
        assert link(f"{task}/commit", {})["state"] == "committed"
    assert "one_serves" in second.workspace.run(DRAIN_ALL, status=3)["failure"]["message"]
    second.workspace.write("goal.sfp", GOAL)
    assert "one_serves" in second.workspace.cli("plan", "solve", "goal.sfp", status=1).stdout

    assert "would remove common/serve.sfp" in second.workspace.cli("publish", status=3).stderr
    second.workspace.cli("checkout")
    assert not second.workspace.json("publish")["changed"]
    second.workspace.write("functions/blink.yaml", "kind: test")
    assert "has its own functions/blink.yaml" in second.workspace.cli("checkout", status=3).stderr

    second.workspace.cli("publish", "--to-version", 1)
    second.workspace.run(DRAIN_ALL)
    versions = second.workspace.json("versions")["versions"]
    assert [version["note"] for version in versions[1:]] == ["Keep one", "Back to version 1"]
    assert versions[1]["author"] == "tests" and versions[0]["digest"] == versions[2]["digest"]


def test_a_fabric_is_deployed_with_nothing_published(cluster, workspace, new_workspace):
    server = cluster.serve(workspace)
    cluster.work(".*")
    laptop = new_workspace()
    remote = {"env": {**os.environ, "INTERLOCK_SERVER": f"http://127.0.0.1:{server.port}",
                      "INTERLOCK_TOKEN": cluster.token}}
    laptop.cli("fabric", "generate", "hyperx", "--dimensions", 1, "--size", 3, "-o", "mesh.json")
    laptop.cli("inventory", "import", "mesh.json", **remote)
    laptop.cli("fabric", "route", "mesh.json", "--layers", 2, "--rho", 0.7, "-o", "routes.json")
    routers = laptop.json("fabric", "deploy", "routes.json", **remote)["fabric"]["addresses"]
    assert [workspace.sim(router)["calls"][-1] for router in routers] == ["fabric"] * 3

    laptop.write("functions/fabric.yaml", "kind: push\nsets: {ours: true}")
    laptop.cli("publish", **remote)
    laptop.cli("fabric", "withdraw", ".*", **remote)
    assert [attributes["ours"] for attributes in workspace.attributes().values()] == [True] * 3


def test_faulty_files_are_not_published(cluster, workspace):
    assert "not in PostgreSQL" in workspace.cli("publish", status=2).stderr
    server = cluster.serve(workspace)
    for name, text in [("rules/bad.sfp", "constraint global {"), ("functions/bad.yaml", "kind: sideways")]:
        path = workspace.write(name, text)
        assert name in workspace.cli("publish", status=2).stderr
        path.unlink()
    for files, cause in [({}, "must have an interlock.yaml"), ({"interlock.yaml": "xyz"}, "hexadecimal"),
                         ({"interlock.yaml": b"colour: red".hex()}, "unknown setting"),
                         ({"interlock.yaml": "", "../../../escaped": ""}, "not a path within"),
                         ({"interlock.yaml": "", str(workspace.path / "escaped"): ""}, "not a path within")]:
        with pytest.raises(Refused, match=cause):
            server("/versions", {"files": files})
    assert "no version 7" in workspace.cli("publish", "--to-version", 7, status=2).stderr
    assert server("/team")["version"] == 1
