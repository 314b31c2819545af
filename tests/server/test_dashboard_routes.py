"""The routes that the dashboard is built on. web/tests has the pages themselves."""

import json
from urllib.parse import urlencode

import pytest
from team import Team
from workspace import wait_until

GOAL = """
class Router {
  firmware ""
  action upgrade { postcondition { $this.firmware "2.0" } }
}
devices "%s" as Router
constraint goal { forall (r in Router) { $r.firmware "2.0" } }
"""


class Caller:
    def __init__(self, team, *token):
        self.team, self.token = team, team.token(*token)

    def __call__(self, path, body=None, status=200, **query):
        method = "GET" if body is None else "POST"
        return self.team.call(method, f"{path}?{urlencode(query)}", self.token, body, status)

    def outcome(self, plan):
        return wait_until(lambda: (now := self(f"/plans/{plan['id']}"))["state"] != "running" and now)


@pytest.fixture
def operator(workspace):
    workspace.add_devices({"east1": {"site": "x"}, "east2": {"site": "y"}, "west1": {"site": "x"}},
                          [("east1", "a", "west1", "a"), ("west1", "b", "east2", "b")])
    return Caller(Team(workspace), "ops", "operator")


def test_the_map_follows_commits_and_groups_by_an_attribute(workspace, operator):
    assert len(operator("/topology")["edges"]) == 2
    assert len(operator("/paths", **{"from": "east1", "to": "east2"})["paths"][0]["hops"]) == 3
    workspace.run('net = Network(".*"); net.links.add("east1", "c", "east2", "c"); net.apply(f_drain)')
    assert len(operator("/paths", **{"from": "east1", "to": "east2"})["paths"][0]["hops"]) == 2
    grouped = operator("/topology", by="site")
    assert [(node["label"], node["drained"]) for node in grouped["nodes"]] == [("x", 2), ("east2", 1)]
    assert grouped["edges"] == [{"a": 0, "z": 1, "links": 2}]
    first = operator("/devices", mark="drained", limit=2)
    assert (first["count"], first["next"]) == (3, "east2")
    assert [device["name"] for device in operator("/devices", after="east2")["devices"]] == ["west1"]


def test_a_grouping_follows_writes_and_outlasts_others(workspace, operator):
    def groups(by="site"):
        return [(node["label"], node["devices"]) for node in operator("/topology", by=by)["nodes"]]

    assert groups() == [("x", 2), ("east2", 1)]
    workspace.run('Network("east1").remove("east1")')
    workspace.add_devices({"n1": {"site": "s10"}, "n2": {"site": "s9"}, "n3": {"site": "s10"}, "n4": {}})
    workspace.run('Network("west1").set("site", "s9")')
    expected = [("n4", 1), ("s9", 2), ("s10", 2), ("east2", 1)]
    assert groups() == expected
    for other in "abcde":
        assert len(groups(other)) == 6
    assert groups() == expected


def test_drift_is_known_from_any_check_until_a_sync(workspace, operator):
    workspace.cli("device", "sync-to", ".*")
    workspace.cli("sim", "edit", "east2", "mtu=1400")
    assert operator("/overview")["drifted"] == 0
    workspace.cli("device", "check", status=1)
    assert [device["name"] for device in operator("/overview")["drift"]] == ["east2"]
    workspace.cli("device", "sync-to", "east2", "--dry-run")
    assert operator("/devices/east2")["marks"] == ["drifted"]
    workspace.cli("device", "sync-to", "east2")
    assert operator("/overview")["drifted"] == 0


def test_a_tasks_own_writes_are_not_drift(workspace, operator):
    workspace.cli("sim", "fail", "east1", "push")
    workspace.run('one = Network("east1"); one.set("mtu", 1); one.apply(f_push)', status=4)
    operator("/drift/check", {"devices": {"pattern": "east.*"}})
    assert operator("/devices/east1")["marks"] == ["held"]
    assert operator("/overview")["checked"] == 1


def test_a_confined_plan_keeps_the_rules_that_it_can_judge(workspace, operator):
    east = Caller(operator.team, "east", "operator", "--region", "east.*")
    rule = 'constraint global old { count (d in devices "%s" where $d.firmware "2.0") <= %s }'
    workspace.write("rules/old.sfp", rule % (".*", "70%"))
    assert east("/plans", {"source": GOAL % "east.*"})["state"] == "solved"
    workspace.write("rules/old.sfp", rule % ("east.*", "1"))
    refused = east("/plans", {"source": GOAL % "east.*"})
    assert refused["blame"]["constraints"] == [{"name": "old", "at": "", "text": ""}]


def test_a_plan_says_what_its_steps_run_and_outlasts_anothers_flood(operator):
    plan = operator("/plans", {"source": (GOAL % "east1").replace('"2.0" } }', '"2.0" } run drain }', 1)})
    assert plan["calls"] == {"drain": 1}
    assert (plan["steps"][0]["device"], plan["steps"][0]["sets"]) == ("east1", {"firmware": "2.0"})
    other = Caller(operator.team, "other", "operator")
    for _ in range(50):
        other("/plans", {"source": GOAL % "east1"})
    assert [kept["author"] for kept in operator("/plans")["plans"]] == ["other"] * 49 + ["ops"]


def test_steps_are_counted_whole_and_list_failures_first(workspace, operator):
    workspace.add_devices({f"r{number:02}": {} for number in range(50)})
    workspace.cli("sim", "fail", "r49", "ping_test")
    task = workspace.run('Network("r.*").apply(f_ping_test)', status=1)["id"]
    step, = operator(f"/tasks/{task}/steps")["steps"]
    assert (step["device_count"], step["outcomes"]["failed"], len(step["devices"])) == (50, 1, 20)
    assert step["devices"][0]["name"] == "r49"
    assert operator(f"/tasks/{task}/steps", containing="r3")["steps"][0]["device_count"] == 10
    added, = operator(f"/tasks/{task - 1}/steps")["steps"]
    assert (added["change_count"], len(added["changes"])) == (50, 20)
    last, = operator(f"/tasks/{task - 1}/steps", containing="r49")["steps"][0]["changes"]
    assert (last["device"], last["change"]) == ("r49", "add")
    operator("/tasks/999/steps", status=404)


def test_a_confined_token_sees_and_plans_only_its_region(workspace, operator):
    east = Caller(operator.team, "east", "operator", "--region", "east.*")
    assert east("/overview")["devices"] == 2
    seen = [east("/topology", at="west1"), east("/devices"), east("/devices/east1"),
            east("/paths", **{"from": "east1", "to": "east2"})]
    assert "west" not in json.dumps(seen)
    east("/devices/west1", status=403)

    everywhere = operator("/plans", {"source": GOAL % ".*"})
    east(f"/plans/{everywhere['id']}/run", {}, status=404)
    own = east("/plans", {"source": GOAL % ".*"})
    assert [plan["id"] for plan in east("/plans")["plans"]] == [own["id"]]
    assert east.outcome(east(f"/plans/{own['id']}/run", {}))["state"] == "reached"
    firmware = {name: has.get("firmware") for name, has in workspace.attributes().items()}
    assert firmware == {"east1": "2.0", "east2": "2.0", "west1": None}


def test_a_plan_runs_once_as_shown_or_not_at_all(workspace, operator):
    plan = operator("/plans", {"source": GOAL % "east.*"})
    Caller(operator.team, "watcher", "viewer")(f"/plans/{plan['id']}/run", {}, status=403)
    workspace.add_devices({"east3": {}})
    stopped = operator.outcome(operator(f"/plans/{plan['id']}/run", {}))
    assert stopped["state"] == "stopped" and "stale" in stopped["reason"]
    assert workspace.sim("east1")["calls"] == []
    operator(f"/plans/{plan['id']}/run", {}, status=409)


def test_stopping_a_plan_ends_its_tasks(workspace, operator):
    plan = operator("/plans", {"source": GOAL % "east1"})
    blocker = operator("/tasks", {})["id"]
    region = operator(f"/tasks/{blocker}/regions", {"names": ["east1"]})["region"]
    operator(f"/tasks/{blocker}/lock", {"write": [region]})
    operator(f"/plans/{plan['id']}/run", {})
    wait_until(lambda: workspace.tasks_in("waiting"))
    operator(f"/plans/{plan['id']}/stop", {})
    assert operator.outcome(plan)["reason"] == "stopped by ops"
    wait_until(lambda: not workspace.tasks_in("waiting"))
    operator(f"/tasks/{blocker}/commit", {})
    assert workspace.sim("east1")["calls"] == []


def test_a_plan_with_no_devices_is_shown_but_not_run(operator):
    source = "class Lamp { on false  action light { postcondition { $this.on true } } }  lamp as Lamp\n"
    plan = operator("/plans", {"source": source + "constraint goal { $lamp.on true }"})
    assert [step["text"] for step in plan["steps"]] == ["lamp.light"]
    assert "no device" in operator(f"/plans/{plan['id']}/run", {}, status=400)["error"]["message"]
    misspelt = source + "constraint goal { $lamp.of true }"
    problem, = operator("/plans/check", {"source": misspelt})["diagnostics"]
    assert problem["line"] == 2 and "`of`" in problem["message"]


def test_text_that_is_sent_cannot_name_the_servers_files(workspace, operator):
    private = workspace.write("private.txt", "hidden words\n")
    for route in ("/plans", "/plans/check"):
        problem, = operator(route, {"source": f'\n#include file("{private}")'})["diagnostics"]
        assert problem["line"] == 2 and "cannot include" in problem["message"]

    for text in (f'#include "{private}"', f'#include <{"../" * 9}{private}>', f'%:include "{private}"',
                 f'%\\\n:include "{private}"', f'#/**/include "{private}"', f'#inc\\\nlude "{private}"',
                 f'#import "{private}"', f'#define F "{private}"\n#include F', f'#line 1 "{private}"\n!',
                 f'# 1 "{private}"\n!', f'#define H #\nH 1 "{private}"\n!', f'x\r#include "{private}"',
                 f'#if __has_\\\ninclude("{private}")\n#endif', f'#pragma GCC dependency "{private}"',
                 '#include "[traffic]"'):
        problem, = operator("/p4/cost", {"files": {"a.p4": text}, "program": "a.p4"})["diagnostics"]
        assert "not allowed" in problem["message"], text
    for fields in ({"files": {"../a.p4": ""}, "program": "../a.p4"}, {"files": {}, "program": str(private)},
                   {"files": {"a.p4": ""}, "program": "a.p4", "target": str(private)}):
        operator("/p4/cost", fields, status=400)


def test_a_program_that_expands_without_end_is_refused(operator):
    macros = "".join(f"#define M{level} M{level + 1} M{level + 1}\n" for level in range(60))
    problem, = operator("/p4/cost", {"files": {"a.p4": macros + "M0"}, "program": "a.p4"})["diagnostics"]
    assert "without end" in problem["message"]
