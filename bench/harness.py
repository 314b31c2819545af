"""What the benchmark scripts share: the program under test, throwaway workspaces, and timers."""

import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROGRAM = os.environ["INTERLOCK"]
FLEET = 141_312
# Scripts then run under the same Python as the peers do, and not through a version manager's wrapper.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]


def command(*arguments: object) -> Any:
    """Runs the program, which must succeed, and returns its JSON."""
    return json.loads(subprocess.check_output([PROGRAM, "--json", *map(str, arguments)]))


class Api(http.client.HTTPConnection):
    """A connection to a workspace's running server."""

    def __init__(self, workspace: Path) -> None:
        super().__init__("interlock")
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(str(workspace / ".interlock/server.sock"))

    def call(self, method: str, path: str, **fields: Any) -> bytes:
        self.request(method, "/api/v1" + path, json.dumps(fields).encode() if fields else b"")
        response = self.getresponse()
        assert response.status == 200, response.read()
        return response.read()


@contextmanager
def scratch_workspace(simulated: bool = True) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        command("init", folder, *(["--sim"] if simulated else []))
        try:
            yield Path(folder)
        finally:
            command("-C", folder, "stop")


def median_ms(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def import_fleet(workspace: Path, size: int) -> list[str]:
    names = [f"dc{i // 8832}.pod{i // 92 % 96}.sw{i % 92}" for i in range(size)]
    rows = (f"{name},10.{i >> 16}.{i >> 8 & 255}.{i & 255},eos,tor,9.1,1500\n"
            for i, name in enumerate(names))
    (workspace / "fleet.csv").write_text("name,address,platform,role,firmware,mtu\n" + "".join(rows))
    command("-C", workspace, "inventory", "import", workspace / "fleet.csv")
    return names


def measure(*arguments: object, statuses: tuple[int, ...] = (0,)) -> tuple[float, float, float, bytes]:
    """A program's seconds, processor seconds, peak megabytes and output.

    The peak is an upper bound, since a child starts with this process's.
    """
    began = time.perf_counter()
    with subprocess.Popen([*map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode in statuses, (arguments, output[-1000:])
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def cpu_seconds(pid: int) -> float:
    """The processor time that a running process's threads have used."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
