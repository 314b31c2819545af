"""Tasks that run at the same time."""

import threading

import pytest
from workspace import wait_until

import interlock


@pytest.fixture
def pods(workspace):
    workspace.add_devices({"pod1.a": {"n": 0}, "pod1.b": {"n": 0}, "pod2.a": {"n": 0}})
    return workspace


def test_twenty_scripts_lose_no_update(pods):
    script = pods.script("""
        import time
        net = Network(r"pod1\\..*")
        counts = net.get("n")
        time.sleep(0.05)
        net.set("n", {device: count + 1 for device, count in counts.items()})
        net.apply(f_push)
        """)
    pods.cli("stop")
    for child in [pods.start("run", script) for _ in range(20)]:
        pods.finish(child)
    assert pods.attributes()["pod1.a"]["n"] == pods.sim("pod1.b")["attributes"]["n"] == 20
    assert pods.sim("pod1.a")["calls"] == ["push"] * 20


def test_a_waiter_says_whom_it_waits_for_and_readers_see_the_last_commit(pods):
    with interlock.Task(pods.path, name="first") as first:
        interlock.Network(".*pod1.*").set("n", 1)
        assert pods.attributes()["pod1.a"]["n"] == 0
        pods.run('assert Network(".*", snapshot=True).get("n")["pod1.a"] == 0')
        pods.run('Network(".*pod2.*").set("n", 5)', "--lock-timeout", 0)
        impatient = pods.run('Network(".*").get("n")', "--lock-timeout", 0.1, status=3)
        assert "timed out" in impatient["failure"]["message"]

        waiter = pods.start("run", pods.script('print(Network("pod1.a").get("n"))'))
        assert f"waits for task {first.id} (first" in waiter.stderr.readline()
        assert pods.json("locks")["waiters"][0]["waits_for"] == [first.id]
    assert "{'pod1.a': 1}" in pods.finish(waiter).stdout


def test_a_lock_covers_devices_that_are_added_later(pods):
    pods.write("new.csv", "name,n\npod1.c,7\n")
    with interlock.Task(pods.path):
        pod = interlock.Network(r"pod1\..*")
        assert len(pod.get("n")) == 2
        adding = pods.start("inventory", "import", "new.csv")
        renaming = pods.start("run", pods.script('Network("pod2.a").rename("pod2.a", "pod1.d")'))
        wait_until(lambda: len(pods.tasks_in("waiting")) == 2)
        assert len(pod.get("n")) == 2
    pods.finish(adding)
    pods.finish(renaming)
    assert list(pods.attributes()) == ["pod1.a", "pod1.b", "pod1.c", "pod1.d"]


def cross(pods, work):
    """Runs work(first, second, meet) in two threads that take two devices in opposite orders."""
    meet = threading.Barrier(2, timeout=60)
    threads = [threading.Thread(target=work, args=(*names, meet.wait))
               for names in (["pod1.a", "pod2.a"], ["pod2.a", "pod1.a"])]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def increment(network):
    network.set("n", {device: count + 1 for device, count in network.get("n").items()})


def test_a_library_caller_gets_a_retryable_error_from_a_deadlock(pods):
    def work(first, second, meet):
        task = interlock.Task(pods.path)
        try:
            with task:
                increment(interlock.Network([first]))
                meet()
                increment(interlock.Network([second]))
        except interlock.Retry:
            with task:
                increment(interlock.Network([first, second]))

    cross(pods, work)
    assert pods.attributes()["pod1.a"]["n"] == pods.attributes()["pod2.a"]["n"] == 2
    [victim] = pods.tasks_in("aborted")
    [rerun] = [task for task in pods.tasks_in("committed") if "retry_of" in task]
    assert (rerun["retry_of"], rerun["since"]) == (victim["id"], victim["since"])


def test_tasks_that_declare_their_regions_never_deadlock(pods):
    def work(first, second, meet):
        for _ in range(10):
            with interlock.Task(pods.path):
                regions = [interlock.Network([first]), interlock.Network([second])]
                meet()
                interlock.declare(write=regions)
                for region in regions:
                    increment(region)

    cross(pods, work)
    assert pods.attributes()["pod2.a"]["n"] == 20
    assert pods.tasks_in("aborted") == []
