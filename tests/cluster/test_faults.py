"""Real processes under load, while the leader, a worker or PostgreSQL is killed, paused or cut off.

INTERLOCK_FAULT_ROUNDS sets the number of rounds, and INTERLOCK_FAULT_SEED their order. `make faults` runs
fifty, and needs a quiet machine, since a takeover may then take at most 5 s.
"""

import collections
import contextlib
import http.client
import itertools
import os
import random
import signal
import statistics
import threading
import time

from cluster import Refused
from recorders import Recorders
from workspace import wait_until

QUICK_ROUNDS = [("leader", "cut"), ("worker", "pause"), ("postgres", "kill")]
ROUNDS = int(os.environ.get("INTERLOCK_FAULT_ROUNDS", 0))
RECORDERS = [f"{region}{number}" for region in ("east", "west") for number in range(5)]
COUNTERS = ["tally0", "tally1", "probe"]  # They are only in the store.
LAPSE = 4  # Seconds after which a lease has gone.
SETBACKS = (OSError, http.client.HTTPException, Refused)


class Load:
    """Clients that count up on devices, and a person who rolls back what is held."""

    def __init__(self, cluster, devices, background):
        self.cluster, self.devices = cluster, devices
        self.acknowledged = set()
        self._tags = itertools.count()
        self._stopping = threading.Event()
        turns = [self._write_to_devices] * 4 + [self._write_to_store] * 2 + [self.roll_back_held]
        self._threads = [background(self._repeat, turn) for turn in turns]

    def stop(self):
        self._stopping.set()
        for thread in self._threads:
            thread.result()

    def count_up(self, link, names, pause=None):
        tag = f"t{next(self._tags)}"
        task = link.begin(names, name=tag, arguments=names, lock_timeout=0.3,
                          on_failure=random.choice(["hold", "rollback"]))
        counts = link(f"{task}/get", {"region": 0, "attribute": "count"})["values"]
        counts = {name: count + 1 for name, count in counts.items()}
        link(f"{task}/set", {"region": 0, "attribute": "count", "values": counts})
        if pause is not None:
            self.devices.mark(link, task, tag, pause)
        if link(f"{task}/commit", {})["state"] == "committed":
            self.acknowledged.add(tag)

    def roll_back_held(self, link):
        tasks = link("/tasks?open")["tasks"]
        for task in tasks:
            path = f"/tasks/{task['id']}/rollback"
            if task["state"] == "held" and "in doubt" in link(path, {}).get("setback", ""):
                if not self.devices.is_writing(task["name"]):
                    link(path, {"assume_ended": True})
        time.sleep(0.1)
        return not tasks

    def _repeat(self, turn):
        while not self._stopping.is_set():
            for server in self.cluster.servers:
                with contextlib.suppress(*SETBACKS), server.link(timeout=3) as link:
                    while not self._stopping.is_set():
                        turn(link)
            time.sleep(0.05)

    def _write_to_devices(self, link):
        # Some writes outlast a takeover.
        pause = LAPSE + 1 if ROUNDS and random.random() < 0.01 else random.choice([0, 0.02, 0.2])
        self.count_up(link, random.sample(RECORDERS, random.choice([1, 3])), pause)

    def _write_to_store(self, link):
        self.count_up(link, [random.choice(COUNTERS[:-1])])
        time.sleep(0.005)

    def await_commit(self, servers):
        def commits(server):
            with contextlib.suppress(*SETBACKS), server.link(timeout=3) as link:
                return self.count_up(link, ["probe"]) or True

        wait_until(lambda: any(server.leads() and commits(server) for server in servers), "a commit")


@contextlib.contextmanager
def member_fault(member, how, reset):
    send = member.process.send_signal
    begin, end = {"kill": (member.kill, member.start),
                  "pause": (lambda: send(signal.SIGSTOP), lambda: send(signal.SIGCONT)),
                  "cut": (member.proxy.cut, lambda: member.proxy.mend(reset))}[how]
    begin()
    yield
    end()


def strike(cluster, load, chance, target, how):
    """Returns the seconds from the fault to the next leader's first commit, if the leader was struck."""
    reset = chance.random() < 0.5
    length = chance.uniform(LAPSE - 1, LAPSE + 0.5) if ROUNDS else 1
    if target == "leader":
        leader = cluster.leader()
        struck = time.monotonic()
        with member_fault(leader, how, reset):
            load.await_commit([server for server in cluster.servers if server is not leader])
            takeover = time.monotonic() - struck
            # Time to roll back its tasks, and to give their devices to others.
            time.sleep(chance.uniform(0, 1) if ROUNDS else 0)
        return takeover
    with contextlib.ExitStack() as faults:
        if target == "worker":
            faults.enter_context(member_fault(chance.choice(cluster.workers), how, reset))
        elif how == "cut":
            for member in cluster.servers + cluster.workers:
                faults.enter_context(member_fault(member, how, reset))
        elif how == "pause":
            cluster.postgres.signal(signal.SIGSTOP)
            faults.callback(cluster.postgres.signal, signal.SIGCONT)
        else:
            cluster.postgres.crash()
            faults.callback(cluster.postgres.start)
        time.sleep(length)
    return None


def marks_that_stand(record):
    """Checks that a device had one writer at a time, and returns the tags that were not undone."""
    for begin, end in itertools.zip_longest(record[::2], record[1::2]):
        assert begin.event == "begin" and end == begin._replace(event="end"), f"{end} came during {begin}"
    turns = [(tag, [entry.function for entry in entries])
             for tag, entries in itertools.groupby(record[::2], lambda e: e.tag)]
    assert len(dict(turns)) == len(turns), "a task wrote to it again after another had"
    assert all("mark" not in functions[1:] for _, functions in turns), "a write came twice, or after its undo"
    return {tag for tag, functions in turns if functions == ["mark"]}


def test_no_commit_is_lost_and_no_device_has_two_writers(cluster, new_workspace, background):
    workspace = new_workspace(simulated=False)
    devices = Recorders(workspace, RECORDERS + COUNTERS)
    cluster.serve(workspace)
    cluster.stand_by()
    cluster.work("east.*")
    cluster.work("east.*")
    chance = random.Random(int(os.environ.get("INTERLOCK_FAULT_SEED", 1)))
    kinds = list(itertools.product(["leader", "worker", "postgres"], ["kill", "pause", "cut"]))
    rounds = [kind for _ in range(ROUNDS) for kind in chance.sample(kinds, len(kinds))][:ROUNDS]

    def device_writes():
        return sum(len(devices.record(name)) for name in RECORDERS) // 2

    load = Load(cluster, devices, background)
    takeovers = []
    try:
        for number, (target, how) in enumerate(rounds or QUICK_ROUNDS, 1):
            before = device_writes()
            load.await_commit(cluster.servers)
            wait_until(lambda: device_writes() > before + 10, "writes to devices")
            time.sleep(chance.uniform(0.5, 1.5) if ROUNDS else 0)
            if takeover := strike(cluster, load, chance, target, how):
                takeovers.append(takeover)
            print(f"round {number}: {how} {target}", f"takeover {takeover:.2f} s" if takeover else "")
            assert all(member.process.poll() is None for member in cluster.servers + cluster.workers)
        load.await_commit(cluster.servers)
        backed_up = set(load.acknowledged)
        workspace.cli("store", "backup", "backup.db")
    finally:
        load.stop()

    def final_state():
        with contextlib.suppress(*SETBACKS), cluster.leader().link() as link:
            if not load.roll_back_held(link):
                return None
            pages = [link("/tasks?limit=10000")]
            while "next" in pages[-1]:
                pages.append(link(f"/tasks?limit=10000&before={pages[-1]['next']}"))
            return [task for page in pages for task in page["tasks"]], link("/inventory")["devices"]

    tasks, inventory = wait_until(final_state, "every task to end")
    committed = {task["name"]: task["arguments"] for task in tasks if task["state"] == "committed"}
    assert load.acknowledged <= set(committed)
    assert len(inventory) == len(RECORDERS + COUNTERS)
    for name, attributes in ((device["name"], device["attributes"]) for device in inventory):
        tags = {tag for tag, names in committed.items() if name in names}
        assert attributes["count"] == len(tags)
        assert name in COUNTERS or marks_that_stand(devices.record(name)) == tags
    workspace.cli("store", "check")
    restored = new_workspace()
    restored.cli("store", "restore", workspace.path / "backup.db")
    restored.cli("store", "check")
    assert backed_up <= {task["name"] for task in restored.tasks_in("committed")}
    states = dict(collections.Counter(task["state"] for task in tasks))
    print(f"{len(load.acknowledged)} commits acknowledged; tasks {states}; {device_writes()} device writes;",
          f"takeover median {statistics.median(takeovers or [0]):.2f} s, most {max(takeovers or [0]):.2f} s")
    assert not ROUNDS or max(takeovers, default=0) <= 5
