"""Times each view of the dashboard, in Chromium, with a large fleet and a long history."""

import os
import subprocess
import sys
from pathlib import Path

from harness import FLEET, PROGRAM, command, import_fleet, scratch_workspace

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "python"))
from interlock import Network, Task, f_push  # noqa: E402

TASKS = 10_000
WAITERS = 20


def add_links(workspace: Path, names: list[str]) -> None:
    """Joins each switch to two of its pod's first four, and those to the next pod's."""
    rows = ["a_end,a_port,z_end,z_port"]
    for i, name in enumerate(names):
        first = i - i % 92
        peers = [(i + 92) % len(names)] if i - first < 4 else [first + i % 4, first + (i + 1) % 4]
        rows += [f"{name},up{port},{names[peer]},down{i}" for port, peer in enumerate(peers)]
    (workspace / "links.csv").write_text("\n".join(rows))
    command("-C", workspace, "inventory", "import", workspace / "links.csv")


def add_history(workspace: Path, names: list[str]) -> None:
    for number in range(TASKS):
        with Task(workspace):
            one = Network([names[number * 14 % len(names)]])
            one.set("mtu", 9000)
            one.apply(f_push)


def add_services(workspace: Path) -> None:
    examples = ROOT / "examples/services"
    command("-C", workspace, "inventory", "import", examples / "inventory.csv")
    command("-C", workspace, "package", "load", examples / "packages")
    command("-C", workspace, "config", "merge", examples / "circuit-north.json")


def main() -> None:
    with scratch_workspace() as workspace:
        names = import_fleet(workspace, FLEET)
        add_links(workspace, names)
        add_services(workspace)
        add_history(workspace, names)
        (workspace / "rules").mkdir(exist_ok=True)
        (workspace / "rules/serve.sfp").write_text(
            'constraint global serve { count (d in devices "dc.*" where $d.drained false) >= 50% }')

        # An upgrade of a whole data centre is held, and others queue behind it.
        run = [PROGRAM, "-C", str(workspace), "run"]
        command("-C", workspace, "sim", "fail", "dc1.pod3.sw7", "optic_test")
        subprocess.run([*run, ROOT / "examples/demo/upgrade.py", r"dc1\..*", "9.2"], capture_output=True)
        held, = command("-C", workspace, "task", "list", "--open")["tasks"]
        waiters = [subprocess.Popen([*run, ROOT / "examples/demo/set_mtu.py", rf"dc1\.pod{pod}\..*", "1400"],
                                    stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
                   for pod in range(WAITERS)]
        try:
            while len(command("-C", workspace, "task", "list", "--open")["tasks"]) <= WAITERS:
                assert all(waiter.poll() is None for waiter in waiters)
            status = command("-C", workspace, "status")
            print(f"The dashboard with {status['devices']:,} devices, {status['links']:,} links and "
                  f"{held['id'] + WAITERS:,} tasks (target: 1000 ms)", flush=True)
            link = command("-C", workspace, "ui", "--no-browser")["url"]
            subprocess.run(["npm", "--prefix", ROOT / "web", "run", "--silent", "bench"], check=True,
                           env={**os.environ, "SIGN_IN_LINK": link, "HELD_TASK": str(held["id"])})
        finally:
            for waiter in waiters:
                waiter.kill()
                waiter.wait()


if __name__ == "__main__":
    main()
