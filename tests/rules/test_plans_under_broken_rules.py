"""A plan has no step that makes a broken rule worse than the step before left it."""

import pytest

DRAIN = "action drain { precondition { $this.drained false } postcondition { $this.drained true } }"
UNDRAIN = "action undrain { precondition { $this.drained true } postcondition { $this.drained false } }"


@pytest.fixture
def fabric(workspace):
    workspace.add_devices({name: {} for name in ("spine1", "spine2", "spine3")})
    workspace.run("Network('spine[12]').apply(f_drain)")
    workspace.write(
        "rules/spines.sfp", 'constraint global { count (d in devices "spine.*" where $d.drained false) >= 2 }'
    )
    return workspace


def write_task(workspace, actions, goal):
    workspace.write(
        "task.sfp",
        f'class R {{ drained false {actions} }} devices "spine.*" as R constraint goal {{ {goal} }}',
    )


def test_a_plan_makes_room_before_it_drains(fabric):
    write_task(fabric, f"{DRAIN} {UNDRAIN}", "$spine3.drained true")
    outcome = fabric.json("plan", "apply", "task.sfp")
    assert (outcome["status"], outcome["steps_done"], outcome["replans"]) == ("reached", 3, 0)


def test_there_is_no_plan_if_the_rule_can_only_get_worse(fabric):
    write_task(fabric, DRAIN, "$spine3.drained true")
    assert fabric.json("plan", "solve", "task.sfp", status=1)["status"] == "unsolvable"


def test_a_plan_may_leave_the_rule_broken(fabric):
    fabric.run("Network('spine3').apply(f_drain)", "--override-rules", "a fire")
    write_task(fabric, f"{DRAIN} {UNDRAIN}", "$spine3.drained false")
    assert fabric.json("plan", "apply", "task.sfp")["steps_done"] == 1


def test_a_device_that_is_cut_off_already_does_not_stop_other_work(workspace):
    workspace.add_devices(
        {name: {} for name in ("spine1", "spine2", "leaf1", "leaf2")},
        [("leaf1", "e1", "spine1", "e1"), ("leaf1", "e2", "spine2", "e1")],
    )
    workspace.write(
        "rules/up.sfp", 'constraint global { connected (a in devices "leaf.*") to (b in devices "spine.*") }'
    )
    write_task(workspace, f"{DRAIN} {UNDRAIN}", "$spine1.drained true")
    assert workspace.json("plan", "apply", "task.sfp")["steps_done"] == 1
    write_task(workspace, f"{DRAIN} {UNDRAIN}", "$spine2.drained true")
    assert workspace.json("plan", "apply", "task.sfp")["steps_done"] == 2


def test_a_broken_rule_on_paths_hides_no_plan_and_proves_nothing_false(workspace):
    spines = [f"spine{n}" for n in range(1, 5)]
    workspace.add_devices(
        {name: {} for name in (*spines, "leaf1", "leaf2")},
        [("leaf1", spine, spine, "e1") for spine in spines[:3]] + [("leaf2", "e1", "spine4", "e2")],
    )
    workspace.write(
        "rules/up.sfp", 'constraint global { paths (a in devices "leaf.*") to (b in devices "spine.*") >= 2 }'
    )
    write_task(workspace, f"{DRAIN} {UNDRAIN}", "$spine1.drained true")
    assert workspace.json("plan", "apply", "task.sfp")["steps_done"] == 1
    write_task(workspace, f"{DRAIN} {UNDRAIN}", "$spine1.drained true $spine2.drained true")
    assert workspace.json("plan", "solve", "task.sfp", status=1)["status"] == "unsolvable"
    write_task(workspace, f"{DRAIN} {UNDRAIN}", "$spine4.drained true")
    assert workspace.json("plan", "solve", "task.sfp", status=1)["status"] == "unknown"


CUT_OFF = 'connected (a in devices "leaf.*") to (b in devices "spine.*")'


@pytest.mark.parametrize(
    "rule",
    [
        f'{CUT_OFF} or count (d in devices "core.*") >= 1',
        f"atleast 2 {{ {CUT_OFF} $leaf1.drained false $leaf1.spare true }}",
        f"{CUT_OFF} or ($spine1.drained false and $spine2.drained true)",
        'count (d in devices "spine.*" where $d.drained false and $spine2.drained true) >= 2',
    ],
)
def test_a_broken_rule_hides_no_step_that_the_engine_allows(workspace, rule):
    workspace.add_devices({name: {} for name in ("spine1", "spine2", "leaf1")})
    workspace.write("rules/up.sfp", f"constraint global {{ {rule} }}")
    write_task(workspace, DRAIN, "$spine1.drained true")
    assert workspace.json("plan", "apply", "task.sfp")["steps_done"] == 1


def test_a_plan_keeps_each_group_of_a_broken_count_under_not(fabric):
    fabric.run("Network('spine.*').set('pod', 1)")
    fabric.write(
        "rules/spines.sfp",
        "constraint global { not count (d in devices by $d.pod where $d.drained false) < 2 }",
    )
    fabric.run("Network('spine3').apply(f_drain)", status=3)
    write_task(fabric, f"{DRAIN} {UNDRAIN}", "$spine3.drained true")
    assert fabric.json("plan", "apply", "task.sfp")["steps_done"] == 3
