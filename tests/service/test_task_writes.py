"""Data that a task writes is part of that task."""

import pytest
from services import on_router, service_list
from workspace import wait_until

WRITES = """
    from interlock.services import Data
    data = Data()
    data.merge({"s:s": [{"name": "x", "password": "planted"}]})
    data.set("/s[name='x']/seen", "yes")
    """


@pytest.fixture
def watched(services):
    leaves = "leaf password { type string; } leaf seen { type string; config false; }"
    services.package(
        "s", service_list("s", leaves), {'servicepoint="s"': on_router("<hostname>{seen}</hostname>")}
    )
    return services


def test_writes_take_effect_together_when_the_task_commits(watched):
    watched.run(WRITES, "--dry-run")
    watched.run(WRITES + "raise RuntimeError", status=1)
    assert watched.statuses() == {} and watched.json("service", "queue") == {"actions": []}
    task = watched.run(WRITES + "Network('pe1').set('note', 1)")
    wait_until(lambda: watched.router() == {"hostname": "yes"})
    assert "planted" not in str(watched.json("task", "show", task["id"]))


def test_a_held_tasks_writes_go_with_its_rollback_and_come_with_its_release(watched):
    failing = WRITES + "Network('pe2').apply(f_drain)\n    raise RuntimeError"
    watched.cli("task", "rollback", watched.run(failing, status=4)["id"])
    held = watched.run(failing, status=4)
    watched.kill_server()
    assert watched.statuses() == {}
    watched.cli("task", "release", held["id"])
    wait_until(lambda: watched.router() == {"hostname": "yes"})


def test_a_bad_write_fails_in_the_task_and_one_at_once_stays(watched):
    script = """
        from interlock.services import Data
        Data(at_once=True).merge({"s:s": [{"name": "x"}]})
        Data().set("/s[name='y']/seen", "yes")
        """
    assert "does not exist" in watched.run(script, status=2)["failure"]["message"]
    assert list(watched.statuses()) == ["/s:s[name='x']"]


def test_writes_that_a_device_refuses_stay_on_the_queue(watched):
    watched.cli("sim", "fail", "pe1", "push")
    watched.run(WRITES)
    wait_until(lambda: watched.json("service", "queue")["actions"][0]["status"] == "failed")
    assert watched.statuses() == {}
    watched.cli("service", "retry")
    assert watched.router() == {"hostname": "yes"} and watched.json("service", "queue") == {"actions": []}
