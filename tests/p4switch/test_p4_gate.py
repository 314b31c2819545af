import shutil

import pytest
from p4_tools import EXAMPLES, p4

UPGRADE = "net = Network('s.*'); net.set('p4_program', args[0]); net.apply(f_upgrade)"


@pytest.fixture
def switches(workspace):
    """Three simulated devices. Only the last has too small a budget for filter.p4."""
    shutil.copytree(EXAMPLES, workspace.path, dirs_exist_ok=True)
    workspace.add_devices(
        {
            "s1": {"p4_line_rate": "100M"},
            "s2": {},
            "s3": {"p4_budget": p4("cost", EXAMPLES / "wire.p4")["worst"]},
        }
    )
    return workspace


def calls(workspace):
    return [workspace.sim(name)["calls"] for name in ("s1", "s2", "s3")]


def test_one_device_over_budget_refuses_the_upgrade_before_any_is_touched(switches):
    refused = switches.cli("run", switches.script(UPGRADE), "filter.p4", status=3)
    assert "s3: filter.p4 is over budget" in refused.stderr + refused.stdout
    switches.run("Network('s.*').apply(f_upgrade, program='filter.p4')", "--dry-run", status=3)
    assert switches.json("run", "tasks/upgrade_p4.py", "s.*", "filter.p4", status=3)["state"] == "aborted"
    assert calls(switches) == [[], [], []] and "p4_program" not in switches.attributes()["s1"]
    switches.run(UPGRADE, arguments=["wire.p4"])
    assert calls(switches) == [["upgrade"]] * 3


def test_an_argument_names_the_program_in_place_of_the_attribute(switches):
    script = "Network('s.*').apply(f_upgrade, p4_program=args[0])"
    switches.run(UPGRADE, arguments=["wire.p4"])
    for program, message in ("filter.p4", "s3: filter.p4 is over budget"), ("filter.json", "a .p4 file"):
        assert message in switches.run(script, arguments=[program], status=3)["failure"]["message"]
    switches.run("Network('s1').apply(f_upgrade, p4_program='filter.p4')")
    assert [switches.sim(name)["p4_program"] for name in ("s1", "s3")] == ["filter.p4", "wire.p4"]


def test_a_script_cannot_go_on_after_an_early_refusal(switches):
    script = """
        net = Network('s.*')
        net.set('p4_program', 'filter.p4')
        for _ in range(2):
            try:
                net.apply(f_drain)
            except Refused:
                pass
        """
    assert switches.run(script, "--failure-budget", 1, status=3)["state"] == "aborted"
    assert calls(switches) == [[], [], []]


def test_a_refused_program_does_not_stop_an_emergency_undrain(switches):
    held = switches.run("Network('s3').apply(f_drain); " + UPGRADE, arguments=["filter.p4"], status=4)
    switches.run("s3 = Network('s3'); s3.get('drained'); s3.apply(f_undrain)", "--take-over", held["id"])
    assert not switches.sim("s3")["drained"]


@pytest.mark.parametrize("effect, call", [('$this.p4_program "filter.p4"', "upgrade"),
                                          ("", 'upgrade(p4_program "filter.p4")')])
def test_a_plan_is_refused_before_its_first_drain(switches, effect, call):
    switches.write("upgrade.sfp", """
        class Switch {
          drained false  done false  p4_program ""
          action drain { postcondition { $this.drained true } }
          action upgrade { precondition { $this.drained true } postcondition { $this.done true %s } run %s }
        }
        devices "s.*" as Switch
        constraint goal { forall (s in Switch) $s.done true }
        """ % (effect, call))
    for options in ["--dry-run"], []:
        refused = switches.cli("plan", "apply", *options, "upgrade.sfp", status=3)
        assert "s3: filter.p4 is over budget" in refused.stderr
    assert calls(switches) == [[], [], []]


def test_a_change_to_an_included_file_or_to_the_target_is_seen(switches):
    switches.write("chip.yaml", "extends: paper")
    switches.run("Network('s3').set('p4_target', 'chip.yaml')")
    switches.run(UPGRADE, arguments=["wire.p4"])
    switches.write("chip.yaml", "extends: paper\nconstants: {CPU_ADD: 6}")
    switches.run(UPGRADE, arguments=["wire.p4"], status=3)
    switches.write("chip.yaml", "extends: paper")
    switches.write(
        "headers.p4", (EXAMPLES / "headers.p4").read_text().replace("default:", "1: ipv4; default:")
    )
    switches.run(UPGRADE, arguments=["wire.p4"], status=3)


@pytest.mark.parametrize(
    "setting, program, message",
    [
        ({}, "missing.p4", "missing.p4"),
        ({"p4_budjet": 5}, "wire.p4", "the attribute p4_budjet is unknown"),
        ({"p4_line_rate": "fast"}, "wire.p4", "the line rate 'fast'"),
        ({"p4_entries": "../other"}, "wire.p4", "within the workspace"),
    ],
)
def test_what_cannot_be_judged_is_refused(switches, setting, program, message):
    switches.add_devices({"s4": setting})
    refused = switches.cli("run", switches.script(UPGRADE), program, status=3)
    assert message in refused.stderr + refused.stdout and calls(switches) == [[], [], []]
