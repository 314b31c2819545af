"""Scheduling on a real server, and replaying what it did."""

import pytest
from check_events import read_rows
from workspace import wait_until


def start(workspace, script, holders, waiters):
    """Starts a script, and waits until the table has so many holders and waiters."""
    child = workspace.start("--json", "run", workspace.script(script))

    def counts():
        locks = workspace.json("locks")
        return len(locks["holders"]), len(locks["waiters"])

    wait_until(lambda: counts() == (holders, waiters), "the task to ask for its locks")
    return child


def replayed_stages(workspace, *options):
    workspace.json("schedule", "simulate", "history/trace.csv", "--devices", "history/devices.txt",
                   "--events", "events.csv", *options)
    events = read_rows(workspace.path / "events.csv")
    return [[int(start) for start in row["stage_starts_ms"].split()] for row in events]


@pytest.mark.parametrize("policy, seen_by_task_two", [("fifo", "rerouted"), ("ldsf", "denylist")])
def test_the_papers_second_case_study(workspace, policy, seen_by_task_two):
    with open(workspace.path / "interlock.yaml", "a") as settings:
        settings.write(f"\nlocks: {{policy: {policy}}}\n")
    workspace.add_devices({"a": {}, "b": {}})
    tasks = [
        start(workspace, """
            import os, time
            Network("a").set("rule", "rerouted")
            while not os.path.exists("go"):
                time.sleep(0.01)
            """, 1, 0),
        start(workspace, "open('seen', 'w').write(Network('a').get('rule')['a'])", 1, 1),
        start(workspace, "for name in 'ba': Network(name).set('rule', 'denylist')", 2, 2),
        start(workspace, "Network('b').get('rule')", 2, 3)]
    workspace.write("go", "")
    for task in tasks:
        workspace.finish(task)
    assert (workspace.path / "seen").read_text() == seen_by_task_two

    # Whichever policy ran, the history shows what each would have done.
    assert workspace.json("schedule", "export", "-o", "history")["tasks"] == 5
    *_, second, third, _ = replayed_stages(workspace, "--policy", "fifo")
    assert second[0] <= third[1]
    *_, second, third, _ = replayed_stages(workspace, "--policy", "ldsf")
    assert second[0] >= third[1]


def test_export_keeps_lists_and_removed_devices(workspace):
    assert "no finished task" in workspace.cli("schedule", "export", "-o", "history", status=2).stderr
    workspace.add_devices({"sw.1": {}, "=sw,2": {}, "name": {}})
    workspace.run("Network(['sw.1']).remove()")
    workspace.run("Network('n.+').get('x')")
    workspace.run("Network('name').set('x', 1)", "--dry-run")
    assert workspace.json("schedule", "export", "-o", "history")["tasks"] == 3
    rows = read_rows(workspace.path / "history" / "trace.csv")
    assert (rows[0]["mode"], rows[0]["pattern"]) == ("write", r"'=sw,2|name|sw\.1")
    assert (rows[-1]["mode"], rows[-1]["pattern"]) == ("read", "n.+")
    listed = workspace.json("region", "match", ".+", "--devices", "history/devices.txt")
    assert listed["devices"] == ["=sw,2", "name", "sw.1"]
    assert len(replayed_stages(workspace)) == 3
