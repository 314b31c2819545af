"""Rules as users meet them: through tasks and `rules check`."""

import pytest
from workspace import wait_until

TWO_SPINES = """
    constraint global two_spines_serve {
      count (d in devices "spine.*" where $d.drained false) >= 2
    }
    """


@pytest.fixture
def fabric(workspace):
    workspace.add_devices({name: {} for name in ("spine1", "spine2", "spine3", "leaf1")})
    workspace.write("rules/spines.sfp", TWO_SPINES)
    return workspace


def drain(pattern):
    return f"Network({pattern!r}).apply(f_drain)"


def test_a_change_that_breaks_a_rule_is_refused_before_it_touches_a_device(fabric):
    message = fabric.run(drain("spine[12]"), status=3)["failure"]["message"]
    assert "two_spines_serve (rules/spines.sfp:2)" in message and "spine1, spine2" in message
    assert fabric.sim("spine1")["calls"] == []
    fabric.run(drain("spine1"))
    fabric.run(drain("spine2"), "--dry-run", status=3)
    fabric.run("Network('spine2').remove('spine2')", status=3)


def test_a_change_waits_for_unfinished_work(fabric):
    fabric.run(drain("spine1") + "; raise SystemExit(1)", status=4)
    second = fabric.start("run", fabric.script(drain("spine2")))
    wait_until(
        lambda: any(
            "two_spines_serve" in task.get("rule", "") for task in fabric.json("task", "list")["tasks"]
        )
    )
    assert not fabric.sim("spine2")["drained"]
    fabric.cli("task", "rollback", fabric.tasks_in("held")[0]["id"])
    fabric.finish(second)
    assert fabric.sim("spine2")["drained"]


def test_a_broken_rule_is_reported_and_allows_what_is_no_worse(fabric):
    assert fabric.json("rules", "check")["holds"]
    fabric.run(drain("spine.*"), "--override-rules", "a fire")
    [rule] = fabric.json("rules", "check", status=1)["rules"]
    assert rule["breaches"] == ["the count is 0 of 3, without spine1, spine2, spine3"]
    fabric.run(drain("leaf1"))
    fabric.run("Network('spine1').apply(f_undrain)")
    fabric.run(drain("spine1"), status=3)


def test_rules_are_read_again_when_a_file_changes(fabric):
    fabric.write("rules/spines.sfp", '#include file("more.inc")')
    fabric.write("rules/more.inc", TWO_SPINES.replace("2", "3"))
    fabric.run(drain("spine1"), status=3)
    fabric.write("rules/more.inc", "constraint global { $d.drained }")
    assert (
        "rules/more.inc:1:32: expected a value"
        in fabric.cli("run", fabric.script(drain("spine1")), status=2).stderr
    )
    (fabric.path / "rules/spines.sfp").unlink()
    fabric.run(drain("spine.*"))


def test_check_warns_of_a_rule_that_is_about_nothing(fabric):
    fabric.write(
        "rules/slips.sfp",
        """
        constraint global { forall (d in devices "spien.*") $d.mtu 9000 }
        constraint global { forall (d in devices) $d.draind not true }
        """,
    )
    output = fabric.cli("rules", "check").stdout
    assert 'devices "spien.*" matches nothing' in output and "`draind` is found nowhere" in output


@pytest.mark.parametrize(
    "rule", ["if $leaf1.drained false then {count}", "{count} or $leaf1.drained true"], ids=["if", "or"]
)
def test_a_broken_count_among_alternatives_may_not_get_worse(fabric, rule):
    fabric.run(drain("spine1"))
    count = 'count (d in devices "spine.*" where $d.drained false) >= 3'
    fabric.write("rules/spines.sfp", f"constraint global {{ {rule.format(count=count)} }}")
    fabric.run(drain("spine2"), status=3)
    fabric.run(drain("leaf1"))
    fabric.run(drain("spine2"))
    fabric.run("Network('leaf1').apply(f_undrain)", status=3)


@pytest.mark.parametrize(
    "value, bound, holds",
    [
        ("9.10", '"9.2"', True),
        ("9.1", '"9.2"', False),
        (9.11, '"9.2"', True),
        ("9.10.1", 9.2, True),
        ("9.11", 9.2, False),
        (9.11, 9.2, False),
        ("0.50", 0.25, True),
        ("-5", -3, False),
    ],
)
def test_the_bound_says_whether_a_value_is_a_number_or_a_version(workspace, value, bound, holds):
    workspace.add_devices({"leaf1": {"firmware": value}})
    workspace.write("rules/new.sfp", f"constraint global {{ $leaf1.firmware >= {bound} }}")
    assert workspace.json("rules", "check", status=0 if holds else 1)["holds"] == holds


def test_check_warns_of_a_version_that_is_compared_as_a_number(workspace):
    workspace.add_devices({"leaf1": {"firmware": "9.10", "load": "0.50"}})
    workspace.write("rules/new.sfp", "constraint global { $leaf1.firmware >= 9.2  $leaf1.load > 0.25 }")
    assert [rule["warnings"] for rule in workspace.json("rules", "check", status=1)["rules"]] == [
        ['"9.10" is compared with 9.2 as a number; to compare versions, write "9.2"'],
        [],
    ]


def test_a_rollback_that_goes_device_by_device_keeps_the_names_of_one_together(workspace):
    workspace.add_devices({name: {} for name in "abcd"})
    workspace.write("rules/two.sfp", "constraint global { count (d in devices where $d.drained false) >= 2 }")
    script = """
Network('a').apply(f_alloc_ip)
Network('a').rename('a', 'z')
for function in f_drain, f_push, f_undrain:
    Network('z').apply(function)
raise RuntimeError
"""
    task = workspace.run(script, status=4)
    workspace.run(drain("[cd]"), "--override-rules", "a fire")
    assert "the count is 1" in workspace.json("task", "rollback", task["id"], status=4)["setback"]
    assert workspace.sim("a")["calls"] == ["alloc_ip"]
