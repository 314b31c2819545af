"""`plan apply` and `plan watch` on simulated devices."""

import shutil
from pathlib import Path

import pytest
from workspace import wait_until

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "plans"
ROUTERS = ["leaf1", "leaf2", "spine1", "spine2"]


@pytest.fixture
def fabric(workspace):
    workspace.add_devices(
        {name: {"firmware": "1.0"} for name in [*ROUTERS, "host1", "host2"]},
        [
            (leaf, "", other, "")
            for leaf in ("leaf1", "leaf2")
            for other in ("spine1", "spine2", "host1", "host2")
        ],
    )
    shutil.copy(EXAMPLES / "upgrade.sfp", workspace.path)
    return workspace


def apply(fabric, *options, status=0):
    return fabric.json("plan", "apply", *options, "upgrade.sfp", status=status)


def is_upgraded(fabric):
    stored = fabric.attributes()
    return all(
        stored[name]["firmware"] == fabric.sim(name)["version"] == "2.0" and not fabric.sim(name)["drained"]
        for name in ROUTERS
    )


def test_a_goal_becomes_tasks_in_waves(fabric):
    rehearsal = apply(fabric, "--dry-run")
    assert (len(rehearsal["steps"]), rehearsal["waves"]) == (12, 6) and fabric.sim("leaf1")["calls"] == []
    assert rehearsal.pop("batches")[0]["calls"] == [{"function": "drain", "arguments": {}}]
    assert fabric.json("plan", "solve", "upgrade.sfp") == rehearsal
    outcome = apply(fabric)
    assert (outcome["steps_done"], len(outcome["tasks"]), outcome["replans"]) == (12, 6, 0)
    assert is_upgraded(fabric) and fabric.sim("leaf1")["calls"] == [
        "drain",
        "upgrade",
        "undrain",
        "ping_test",
    ]
    assert apply(fabric)["tasks"] == []


def test_a_failed_step_is_rolled_back_and_planned_again(fabric):
    fabric.cli("sim", "fail", "spine2", "upgrade")
    outcome = apply(fabric)
    assert outcome["replans"] == 1 and [task["state"] for task in outcome["tasks"]].count("rolled-back") == 1
    assert is_upgraded(fabric)


def test_replanning_is_bounded(fabric):
    fabric.cli("sim", "fail", "leaf1", "ping_test", "--times", 100)
    outcome = apply(fabric, "--replans", 2, status=1)
    assert outcome["replans"] == 2 and fabric.sim("leaf1")["calls"].count("ping_test") == 3


def test_a_step_that_cannot_be_undone_needs_a_person(fabric):
    fabric.cli("sim", "fail", "leaf1", "upgrade", "--times", 2)
    assert apply(fabric, status=4)["replans"] == 0 and len(fabric.tasks_in("held")) == 1


def test_a_saved_plan_is_refused_once_it_is_stale(fabric):
    apply(fabric, "--dry-run", "--save", "plan.json")
    fabric.run("Network('leaf1').set('owner', 'nobody')")
    fabric.run("Network('leaf2').set('firmware', '1.1')")
    assert "leaf2.firmware" in apply(fabric, "--expect", "plan.json", status=3)["error"]["message"]
    assert fabric.sim("leaf1")["calls"] == []
    fabric.run("Network('leaf2').set('firmware', '1.0')")
    apply(fabric, "--expect", "plan.json")
    assert is_upgraded(fabric)


def test_a_change_between_planning_and_locking_is_noticed(fabric):
    other = fabric.start(
        "run",
        fabric.script(
            """
        import os, time
        Network('leaf2').apply(f_drain)
        while not os.path.exists('go'):
            time.sleep(0.02)
        """
        ),
    )
    wait_until(lambda: fabric.sim("leaf2")["drained"])
    applying = fabric.start("plan", "apply", "upgrade.sfp")
    wait_until(lambda: fabric.tasks_in("waiting"))
    fabric.write("go", "")
    fabric.finish(other)
    messages = fabric.finish(applying).stderr
    assert "stale: `drained` of leaf2" in messages and is_upgraded(fabric)
    assert messages.index("leaf2.undrain") < messages.rindex("leaf1.drain")


def test_plans_keep_the_workspaces_rules(fabric):
    fabric.write(
        "rules/slow.sfp",
        """
        constraint global { count (d in devices where $d.drained true) <= 1 }
        constraint global broken_already { forall (d in devices) $d.firmware "2.0" }
        """,
    )
    assert len(apply(fabric)["tasks"]) == 12 and is_upgraded(fabric)


def test_a_step_with_no_function_stops_everything_beforehand(fabric):
    task = fabric.path / "upgrade.sfp"
    task.write_text(task.read_text().replace("run ping_test", "run pong_test"))
    assert "pong_test" in apply(fabric, status=2)["error"]["message"] and fabric.sim("leaf1")["calls"] == []


def test_watch_corrects_drift(fabric):
    apply(fabric)
    watching = fabric.start("plan", "watch", "--interval", 0.1, "upgrade.sfp")
    fabric.run("Network('spine.*').apply(f_drain)")
    assert any("corrected" in line for line in watching.stderr)
    assert is_upgraded(fabric)
    assert fabric.json("plan", "watch", "--interval", 0.01, "--rounds", 2, "upgrade.sfp")["corrections"] == 0
