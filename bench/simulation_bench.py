"""Checks 100,000 simulated histories, and prints what happened in them. See docs/simulation.md."""

import resource
import subprocess
from pathlib import Path

from harness import PROGRAM

HISTORIES = 100_000


def main() -> None:
    subprocess.run([Path(PROGRAM).with_name("simulate"), "run", "0", str(HISTORIES)], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{1000 * (usage.ru_utime + usage.ru_stime) / HISTORIES:.2f} ms of CPU a history")


if __name__ == "__main__":
    main()
