"""Scripts as transactions, through `interlock run`."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from workspace import wait_until

POD = ["dc1.pod3.agg0", "dc1.pod3.tor0", "dc1.pod3.tor1"]
CHANGE = 'n = Network("{}"); n.apply(f_drain); n.set({}); n.apply(f_push); n.apply(f_undrain)'


@pytest.fixture
def network(workspace):
    workspace.add_devices({name: {"firmware": "9.1"} for name in [*POD, "dc1.pod4.tor0"]},
                          [(POD[0], "e0", POD[1], "e0"), (POD[0], "e1", POD[2], "e0")])
    return workspace


def test_the_demo_shows_turns_the_papers_plan_and_the_rollback():
    demo = subprocess.run([Path(__file__).parents[2] / "examples/demo/run.sh"], text=True, timeout=300,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert demo.returncode == 0, demo.stdout
    assert "Task 3 waits for task 2" in demo.stdout
    plan = demo.stdout.split("Rollback plan:\n")[1].splitlines()[:5]
    assert [line.split()[1] for line in plan] == ["dealloc_ip", "restore", "restore", "push", "undrain"]
    assert "Task 4 rolled-back" in demo.stdout


def test_a_script_commits_and_leaves_an_audit_trail(network):
    network.write("upgrade.py", r"""
        import sys
        from interlock import Network, f_drain, f_push, f_undrain
        pod = Network(r"dc1\.pod3\..*")
        print(pod.get("firmware"), pod.get("unset"), sys.argv[1:])
        pod.apply(f_drain)
        pod.set("firmware", sys.argv[1])
        pod.apply(f_push)
        pod.apply(f_undrain)
        pod.close()
        """)
    run = network.cli("--json", "run", "upgrade.py", "9.2", "[a,b]", "--fast", "--", "--json")
    task = json.loads(run.stdout)
    assert (task["state"], task["rollback"], task["outcomes"]["changed"]) == ("committed", [], POD)
    assert "'dc1.pod3.agg0': None" in run.stderr
    assert "['9.2', '[a,b]', '--fast', '--json']" in run.stderr
    assert network.sim(POD[0]) == {"drained": False, "attributes": {"firmware": "9.2"}, "config": {},
                                   "calls": ["drain", "push", "undrain"]}
    assert network.attributes()["dc1.pod4.tor0"] == {"firmware": "9.1"}

    network.cli("stop")
    trail = network.json("task", "show", task["id"])
    assert [step["op"] for step in trail["steps"]] == ["drain", "set", "push", "undrain"]
    assert trail["steps"][1]["changes"][0] == {"device": POD[0], "change": "update",
                                               "before": {"firmware": "9.1"}, "after": {"firmware": "9.2"}}
    assert f'{POD[0]}: firmware: "9.1" -> "9.2"' in network.cli("task", "show", task["id"]).stdout


def link_states(network):
    return [link["attributes"]["LINK_STATUS"] for link in network.json("inventory", "list")["links"]]


def test_links_are_read_and_written_through_link_attributes(network):
    network.run("""
        net = Network(args)
        first = min(net.links)
        net.set("LINK_STATUS", {first: "UP"})
        ends = [end for link, state in net.get("LINK_STATUS").items() if state != "UP"
                for end in (link.a_end, link.z_end)]
        down = Network(to_regex(ends))
        down.set("LINK_STATUS", "UP")
        down.apply(f_push)
        """, arguments=["dc1.pod3.*"])
    assert link_states(network) == ["UP", "UP"]
    assert [network.sim(name)["calls"] for name in POD] == [["push"], [], ["push"]]


def test_the_papers_programs_run_as_printed(network, corpus):
    paper = next((corpus / "papers").glob("000_*.txt")).read_text()
    listings = [block for block in paper.split("```")[1::2] if ".occam" in block]
    assert len(listings) == 2
    for listing, arguments in zip(listings, [[], ["dc1.*"]]):
        network.run("\n".join(line.partition(" ")[2] for line in listing.splitlines()), arguments=arguments)
    assert network.sim(POD[1])["attributes"]["DEVICE_STATUS"] == "UNDER_MAINTENANCE"
    assert link_states(network) == ["UP", "UP"]


def test_devices_are_added_renamed_and_removed(network):
    network.run(r"""
        net = Network(r"dc1\..*")
        net.add("dc1.pod4.tor1", rack=7)
        net.links.add("dc1.pod4.tor0", "e1", "dc1.pod4.tor1", "e1", speed=100)
        net.rename("dc1.pod4.tor0", "dc1.pod4.agg0")
        net.remove("dc1.pod3.agg0")
        assert net.get()["dc1.pod4.tor1"] == {"rack": 7}
        assert "dc1.pod3.agg0" in Network(".*", snapshot=True).devices
        """)
    listing = network.json("inventory", "list")
    assert [device["name"] for device in listing["devices"]] == [*POD[1:], "dc1.pod4.agg0", "dc1.pod4.tor1"]
    assert listing["links"] == [{"a_end": "dc1.pod4.agg0", "a_port": "e1", "z_end": "dc1.pod4.tor1",
                                 "z_port": "e1", "attributes": {"speed": 100}}]


def test_a_caught_failure_cannot_commit(network):
    network.cli("sim", "fail", POD[1], "f_push")
    task = network.run(r"""
        pod = Network(r"dc1\.pod3\..*")
        pod.set("firmware", "9.2")
        try:
            pod.apply(f_push)
        except DeviceFailure as error:
            assert list(error.failures) == ["dc1.pod3.tor0"]
        """, status=4)
    assert [undo["op"] for undo in task["rollback"]] == ["restore", "push"]
    assert network.attributes()[POD[0]] == {"firmware": "9.1"}
    assert network.json("task", "release", task["id"])["state"] == "released"
    assert [device.get("sync") for device in network.json("inventory", "list")["devices"]] == [
        "out-of-sync", "unknown", "out-of-sync", None]


def test_rollback_on_failure_and_the_hook_for_held_tasks(network):
    network.write("interlock.yaml", "simulated: true\non_held: cat > new; mv new paged-$INTERLOCK_HELD_TASK")
    script = 'Network(".*").apply(f_drain); raise RuntimeError("oops")'
    assert network.run(script, "--on-failure", "rollback", status=1)["state"] == "rolled-back"
    task = network.run(script, status=4)
    page = network.path / f"paged-{task['id']}"
    wait_until(page.exists)
    assert "RuntimeError: oops" in json.loads(page.read_text())["failure"]["message"]
    assert list(network.path.glob("paged-*")) == [page]

    network.cli("sim", "fail", POD[0], "undrain")
    assert "undrain failed" in network.json("task", "rollback", task["id"], status=4)["setback"]
    emergency = network.run(f"Network({POD[:1]}).apply(f_undrain)", "--take-over", task["id"])
    assert emergency["takes_over"] == task["id"]
    assert network.json("task", "rollback", task["id"])["state"] == "released"
    assert not any(network.sim(name)["drained"] for name in POD)


def test_tolerated_failures_are_listed_and_never_exit_0(network):
    network.cli("sim", "fail", POD[1], "push", "--unreachable")
    task = network.run('n = Network(".*"); n.set("x", 1); n.apply(f_push)', "--failure-budget", 1, status=1)
    assert (task["state"], task["tolerated"]) == ("committed", [POD[1]])
    assert [name for name, own in network.attributes().items() if "x" not in own] == [POD[1]]


def test_a_dry_run_touches_nothing_and_binds_a_later_run(network):
    script = CHANGE.format(".*tor.*", '"mtu", args[0]')
    dry = network.run(script, "--dry-run", "--save", "plan.json", arguments=["9000"])
    assert dry["effects"][2]["commands"][POD[1]] == 'set firmware "9.1"\nset mtu "9000"\n'
    refused = network.run(script, "--expect", "plan.json", arguments=["1500"], status=3)
    assert '"1500", not "9000"' in refused["failure"]["message"]
    assert network.sim(POD[1])["calls"] == [] and network.attributes()[POD[1]] == {"firmware": "9.1"}
    assert network.run(script, "--expect", "plan.json", arguments=["9000"])["state"] == "committed"


def test_a_rollout_keeps_earlier_batches_and_resumes(network):
    script = CHANGE.format(".*", '"firmware", "9.2"')
    network.cli("sim", "fail", POD[2], "push")
    task = network.run(script, "--each", 2, status=4)
    assert [own["firmware"] for own in network.attributes().values()] == ["9.2", "9.2", "9.1", "9.1"]
    network.run(script, "--each", 2, "--resume", task["id"], status=3)
    network.cli("task", "rollback", task["id"])
    assert len(network.run(script, "--each", 1, "--resume", task["id"])["batches"]) == 2
    assert {own["firmware"] for own in network.attributes().values()} == {"9.2"}
    assert network.sim(POD[0])["calls"] == ["drain", "push", "undrain"]


def test_a_rollout_over_a_shrinking_selection_keeps_to_its_batch_and_returns_to_what_was_undone(network):
    script = """
        todo, all = Network(".*", where={"firmware": "9.1"}), Network(".*")
        all.apply(f_drain); todo.set("firmware", "9.2"); todo.apply(f_push); all.apply(f_undrain)
        """
    network.cli("sim", "fail", POD[2], "push")
    task = network.run(script, "--each", 2, status=4)
    network.cli("task", "release", task["id"], "--devices", POD[2])
    network.cli("task", "rollback", task["id"])
    assert network.run(script, "--each", 2, "--resume", task["id"])["batch"]["devices"] == ["dc1.pod4.tor0"]
    assert network.sim(POD[0])["calls"] == ["drain", "push", "undrain"]


def test_reading_works_on_held_devices_and_holds_nothing(network):
    network.write("functions/lamp.yaml", "kind: test")
    network.run('Network(".*").apply(f_drain); exit(3)', status=4)
    answer = network.json("exec", "--where", "firmware=9.1", r".*agg\d", "show", "state")
    assert json.loads(answer["devices"][0]["output"])["drained"] is True
    assert "does more than read" in network.cli("exec", ".*", "f_undrain", status=2).stderr
    network.run('assert set(Network(".*").apply(f_lamp).values()) == {"ok\\n"}', "--lock-timeout", 0)


@pytest.mark.parametrize("script, cause", [
    ('Network("dc1(")', "^"),
    ('Network("nothing.*")', "matches no device"),
    ('Network(["dc1.pod3.tor0", "typo"])', "no device named typo"),
    ('Network("dc1.pod3*")', r"dc1\.pod3.*"),
    ('f_all = Network(".*"); f_all.apply(f_drain); f_all.apply(f_reboot)', "unknown function f_reboot"),
    ('Network(".*").set("x", {"typo": 1})', "typo is not a device of the region"),
    ('Network(".*").set("x", object())', "JSON"),
    ('Network(".*").set("x", 2**70)', "does not fit in 64 bits"),
    ('Network(".*", snapshot=True).set("x", 1)', "can only be read"),
    ('Network(".*").set("x", 1)\nif True print(1)', ".occam:2: SyntaxError"),
])
def test_bad_input_names_its_cause_and_changes_nothing(network, script, cause):
    before = network.attributes()
    assert cause in network.cli("run", network.script(script), status=2).stderr
    assert network.attributes() == before


@pytest.mark.parametrize("arguments, cause", [
    (["run", "missing.py"], "no such script"),
    (["run", "--fast", "interlock.yaml"], "--fast"),
    (["run", "interlock.yaml"], "a playbook runs as"),
    (["task", "show", "99"], "no task 99"),
    (["task", "rollback", "1"], "task 1 is committed, not held"),
    (["sim", "fail", "typo", "push"], "no device named typo"),
    (["tsak"], "tsak"),
    (["init", "."], "a workspace already"),
    (["-C", "/", "status"], "not in a workspace"),
])
def test_bad_usage_is_one_json_document(network, arguments, cause):
    assert cause in network.json(*arguments, status=2)["error"]["message"]


def test_a_device_is_simulated_only_on_request(new_workspace):
    workspace = new_workspace(simulated=False)
    workspace.add_devices({"real": {}, "fake": {"driver": "sim"}})
    workspace.run('Network("fake").apply(f_drain)')
    task = workspace.run('Network("real").apply(f_drain)', status=2)
    assert "how to reach real" in task["failure"]["message"]
    workspace.write("interlock.yaml", "simulate: true")
    assert "unknown setting `simulate`" in workspace.cli("run", workspace.script(""), status=2).stderr


def test_state_is_private_even_in_a_deep_folder(new_workspace):
    workspace = new_workspace(name="deep" * 40)
    workspace.add_devices({"a": {}})
    workspace.run('Network("a").apply(f_push)', preexec_fn=lambda: os.umask(0))
    state = workspace.path / ".interlock"
    assert (state / "server.sock").exists()
    assert [path.name for path in [state, *state.iterdir()] if path.stat().st_mode & 0o077] == []
