"""Replays Occam's trace and generated ones, and makes 5,000 tasks wait at once through the HTTP API."""

import json
import os
import resource
import selectors
import socket
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import PROGRAM, command, measure, peak_megabytes, scratch_workspace

WAITERS = 5000


def replay_occam(folder: Path) -> None:
    simulate = ["schedule", "simulate", folder / "occam.csv", "--devices", folder / "devices.txt"]
    began = time.perf_counter()
    whole = command(*simulate)
    seconds = time.perf_counter() - began
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024  # It was the first child.
    print(f"Occam's whole trace: {seconds:.2f} s (target 1), {megabytes:.0f} MB (target 150), "
          f"mean wait {whole['mean_wait_h']:.2f} h (target 29.5), "
          f"with FIFO {command(*simulate, '--policy', 'fifo')['mean_wait_h']:.2f} h")
    for options, target in [("", "wait 13.2 h, queue 50, no abort; Occam has 14.95 h, 62, 1"),
                            ("--snapshot-reads", "wait 1.0 h, on a weaker promise to readers"),
                            ("--locks datacenter --policy fifo", "completion 311.1 h")]:
        run = command(*simulate, "--first", 2000, *options.split())
        print(f"  first 2,000 tasks, {options or 'default'}: mean wait {run['mean_wait_h']:.2f} h, "
              f"completion {run['mean_completion_h']:.2f} h, peak queue {run['peak_queue']}, "
              f"{run['deadlock_aborts']} aborts (target: {target})")


def compare_policies(folder: Path) -> None:
    seeds = range(1, 6)
    for share in 0, 0.5:
        waits = {"fifo": 0.0, "ldsf": 0.0}
        for seed in seeds:
            made = command("schedule", "generate", "-o", folder, "--skew", 1.3, "--seed", seed,
                           "--multi-region-share", share)
            for policy in waits:
                run = command("schedule", "simulate", made["trace_file"], "--devices", made["devices_file"],
                              "--policy", policy)
                waits[policy] += run["mean_wait_h"] / len(seeds)
        print(f"Skew 1.3, {share:.0%} of tasks with several regions, {len(seeds)} seeds: mean wait "
              f"{waits['ldsf']:.2f} h with LDSF (target: below FIFO's {waits['fifo']:.2f} h)")


def replay_generated(folder: Path) -> None:
    for tasks in 20_000, 200_000:
        made = command("schedule", "generate", "-o", folder, "--tasks", tasks, "--arrivals-per-hour", 3)
        _, seconds, megabytes, _ = measure(PROGRAM, "schedule", "simulate", made["trace_file"],
                                           "--devices", made["devices_file"])
        print(f"{tasks:,} generated tasks: {seconds:.2f} s of CPU, {megabytes:.0f} MB")


class Task:
    """A task on a connection of its own, whose requests need not be answered before the next task starts."""

    def __init__(self, workspace: Path, region: dict[str, Any]) -> None:
        self.channel = socket.socket(socket.AF_UNIX)
        self.channel.connect(str(workspace / ".interlock" / "server.sock"))
        self._answers = self.channel.makefile("rb")
        self._path = "/api/v1/tasks"
        self._path += f"/{self.call('', name='bench', attach=True)['id']}"
        self.region = self.call("/regions", **region)["region"]

    def send(self, action: str, **fields: Any) -> None:
        body = json.dumps(fields)
        self.channel.sendall(f"POST {self._path}{action} HTTP/1.1\r\nHost: interlock\r\n"
                             f"Content-Length: {len(body)}\r\n\r\n{body}".encode())

    def receive(self) -> Any:
        head = dict(line.partition(b":")[::2] for line in iter(lambda: self._answers.readline().strip(), b""))
        answer = json.loads(self._answers.read(int(head[b"Content-Length"])))
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer

    def call(self, action: str, **fields: Any) -> Any:
        self.send(action, **fields)
        return self.receive()


def threads(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/task"))


def wait_at_once(workspace: Path, pid: int, title: str, devices: list[str]) -> None:
    holder = Task(workspace, {"pattern": ".*"})
    holder.call("/lock", write=[holder.region])
    threads_before = threads(pid)
    began = time.perf_counter()
    waiting = selectors.DefaultSelector()
    for device in devices:
        task = Task(workspace, {"names": [device]})
        task.send("/lock", write=[task.region])
        waiting.register(task.channel, selectors.EVENT_READ, task)
    queued = time.perf_counter() - began
    waiters = command("-C", workspace, "locks")["waiters"]
    print(f"{len(waiters)} tasks wait for {title} (target {WAITERS}), queued in "
          f"{queued:.2f} s: the server has {threads(pid)} threads ({threads_before} before; "
          f"target: none for a task) and {peak_megabytes(pid):.0f} MB at peak")
    began = time.perf_counter()
    holder.call("/commit")
    while waiting.get_map():
        for key, _ in waiting.select():
            if key.data.receive().get("state") == "committed":
                waiting.unregister(key.fileobj)
            else:
                key.data.send("/commit")
    print(f"  all were granted and committed in {time.perf_counter() - began:.2f} s")


def load_server(workspace: Path) -> None:
    pid = command("-C", workspace, "status")["pid"]
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    names = [f"sw{i}" for i in range(WAITERS)]
    setup = Task(workspace, {"names": names, "create": True})
    setup.call("/add", region=setup.region, devices={name: {} for name in names})
    setup.call("/commit")
    wait_at_once(workspace, pid, "a device each", names)
    wait_at_once(workspace, pid, "one device", names[:1] * WAITERS)


def main() -> None:
    if "INTERLOCK_CORPUS" in os.environ:
        replay_occam(Path(os.environ["INTERLOCK_CORPUS"]) / "data" / "traces")
    else:
        print("Occam's trace: skipped, since INTERLOCK_CORPUS is not set")
    with tempfile.TemporaryDirectory() as folder:
        compare_policies(Path(folder))
        replay_generated(Path(folder))
    with scratch_workspace() as workspace:
        load_server(workspace)


if __name__ == "__main__":
    main()
