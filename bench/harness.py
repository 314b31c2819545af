"""What the benchmark scripts share: the program under test, and throwaway workspaces."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROGRAM = os.environ["INTERLOCK"]
# Scripts then run under the same Python as the peers do, and not through a version manager's wrapper.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]


def command(*arguments: object) -> Any:
    """Runs the program, which must succeed, and returns its JSON."""
    return json.loads(subprocess.check_output([PROGRAM, "--json", *map(str, arguments)]))


@contextmanager
def scratch_workspace(simulated: bool = True) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        command("init", folder, *(["--sim"] if simulated else []))
        try:
            yield Path(folder)
        finally:
            command("-C", folder, "stop")


def cpu_seconds(pid: int) -> float:
    """The processor time that a running process's threads have used."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
