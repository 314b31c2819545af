"""Small tasks from 64 clients on TCP, on each store; then memory and restart time after many of them.

TEAM_TASKS is how many: 100,000 by default, and a million for the published figures.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import gettempdir

from harness import FLEET, PROGRAM, command, cpu_seconds, import_fleet, scratch_workspace
from load import Client, run_all, small_tasks

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "support"))
from postgres import Postgres  # type: ignore[import]  # noqa: E402

CLIENTS = 64
TASKS = int(os.environ.get("TEAM_TASKS", 100_000))


@contextmanager
def served(workspace: Path, options: list[str]) -> Iterator[tuple[int, str]]:
    """Gives the server's process id and address once it takes requests."""
    log = workspace / "serve.log"
    with log.open("w") as errors:
        server = subprocess.Popen([PROGRAM, "-C", workspace, "serve", "--listen", "0", *options],
                                  stderr=errors)
    try:
        while not (lines := [line for line in log.open() if '"message":"serving"' in line]):
            if server.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.005)
        yield server.pid, json.loads(lines[0])["url"]
    finally:
        server.terminate()
        server.wait()


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def seconds_for(count: int, url: str, tokens: list[str], names: list[str], push: bool = False) -> float:
    devices = islice(iter(lambda: random.choice(names), None), count)
    began = time.perf_counter()
    run_all([Client(url, token, small_tasks(lambda: next(devices, None), push)) for token in tokens])
    return time.perf_counter() - began


def time_store(label: str, target: int, options: list[str]) -> None:
    with scratch_workspace() as workspace:
        names = import_fleet(workspace, FLEET)
        tokens = [command("-C", workspace, "token", "create", f"client{i}", "--role", "operator")["token"]
                  for i in range(CLIENTS)]
        with served(workspace, options) as (pid, url):
            cpu, seconds, memory = cpu_seconds(pid), 0.0, []
            for _ in range(10):
                seconds += seconds_for(TASKS // 10, url, tokens, names)
                memory.append(f"{resident_megabytes(pid):.0f}")
            print(f"{label}: {TASKS / seconds:,.0f} tasks a second that lock, set and commit "
                  f"(target {target:,}), {(cpu_seconds(pid) - cpu) / TASKS * 1e6:.0f} µs of CPU each")
            print(f"  memory after each tenth of {TASKS:,} tasks: {' '.join(memory)} MB")
            pushes = min(TASKS, 20_000)
            print(f"  {pushes / seconds_for(pushes, url, tokens, names, True):,.0f} a second that also push")
        began = time.perf_counter()
        with served(workspace, options):
            command("-C", workspace, "status")
            seconds = time.perf_counter() - began
            print(f"  restart with {FLEET:,} devices and those tasks: {seconds:.2f} s (target 2)")


def main() -> None:
    time_store("SQLite", 2000, [])
    with Postgres(gettempdir()) as postgres:
        time_store("PostgreSQL", 1000, ["--store", postgres.url(postgres.new_database())])


if __name__ == "__main__":
    main()
