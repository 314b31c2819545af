"""Starts the paper's 45 routers as a lab, and makes one one-line change on all of them, beside ansible-core.

Both tools set an interface's description over ssh and save the startup configuration. Ansible is given
pipelining, a fork for each router and no fact gathering, and runs vtysh by its `command` module and by `raw`.
"""

import ctypes
import json
import os
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import PROGRAM, command, scratch_workspace

FAT_TREE = Path(__file__).resolve().parent.parent / "examples/case-studies/fat_tree.py"
ROUNDS = 3
PR_SET_CHILD_SUBREAPER = 36

TEMPLATE = "interface lo\n description {{ note }}\n"
TASK = "net = Network('core.*|pod.*(agg|tor).*'); net.set('note', args[0]); net.apply(f_push)\n"
COMMAND = "vtysh -c configure -c 'interface lo' -c 'description {{ note }}' -c end -c 'write memory'"
ANSIBLE_SETTINGS = """[defaults]
inventory = hosts
forks = 45
gathering = explicit
interpreter_python = /usr/bin/python3
local_tmp = {folder}/tmp
[ssh_connection]
pipelining = true
control_path_dir = {folder}/masters
ssh_args = -F {ssh_config} -o ControlMaster=auto -o ControlPersist=60s
"""


class Cost(NamedTuple):
    wall: float
    cpu: float


def run(folder: Path, *words: str) -> str:
    done = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def children(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def tree_cpu(pid: int) -> float:
    """Of a process, the children that it has reaped and those that still run."""
    own = time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid() gives.
    reaped = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]))
    return own + reaped / os.sysconf("SC_CLK_TCK") + sum(map(tree_cpu, children(pid)))


def measure(change: Callable[[str], object], note: str, server: int) -> Cost:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime + sum(map(tree_cpu, [server, *children(os.getpid())]))

    cpu_before, start = cpu(), time.monotonic()
    change(note)
    return Cost(time.monotonic() - start, cpu() - cpu_before)


def compare(folder: Path, routers: list[str], tools: dict[str, Callable[[str], object]]) -> None:
    server = command("-C", folder, "status")["pid"]
    # Ansible's ssh masters leave their parents. They then become this process's children, and are counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    costs = {}
    for number, (name, change) in enumerate(tools.items()):
        first, *later = (measure(change, f"change-{number}-{turn}", server) for turn in range(1 + ROUNDS))
        for router in routers:
            last = f"change-{number}-{ROUNDS}"
            run(folder, PROGRAM, "lab", "exec", router, "grep", last, "/etc/frr/frr.conf")
        warm = costs[name] = Cost(statistics.median(cost.wall for cost in later),
                                  statistics.median(cost.cpu for cost in later))
        print(f"{name:16} {warm.wall:6.2f} s, {warm.cpu:6.2f} s of controller CPU"
              f"   (first run: {first.wall:.2f} s, {first.cpu:.2f} s)")
    ours = costs.pop("interlock")
    for name, theirs in costs.items():
        print(f"against {name}: {theirs.wall / ours.wall:.1f}x faster (target 5x), "
              f"{theirs.cpu / ours.cpu:.1f}x less controller CPU (target 20x)")


def benchmark(folder: Path) -> None:
    run(folder, PROGRAM, "run", str(FAT_TREE), "6")
    start = time.monotonic()
    lab = command("-C", folder, "lab", "up")
    routers = [device["name"] for device in lab["devices"] if device["role"] == "router"]
    print(f"lab up: {len(routers)} routers and {len(lab['devices']) - len(routers)} hosts, "
          f"with routes settled, in {time.monotonic() - start:.1f} s (target 60 s)")

    (folder / "templates").mkdir(exist_ok=True)
    (folder / "templates/linux.j2").write_text(TEMPLATE)
    (folder / "change.occam").write_text(TASK)
    (folder / "hosts").write_text("\n".join(routers))
    (folder / "ansible.cfg").write_text(ANSIBLE_SETTINGS.format(folder=folder, ssh_config=lab["ssh_config"]))

    def ansible(module: str) -> Callable[[str], object]:
        (folder / f"{module}.yaml").write_text(json.dumps([{"hosts": "all", "tasks": [{module: COMMAND}]}]))
        return lambda note: run(folder, "ansible-playbook", f"{module}.yaml", "-e", f"note={note}")

    compare(folder, routers, {"interlock": lambda note: run(folder, PROGRAM, "run", "change.occam", note),
                              "ansible command": ansible("command"), "ansible raw": ansible("raw")})


def main() -> None:
    if os.geteuid() != 0 or not shutil.which("ansible-playbook"):
        print("routers: skipped, since it needs root and ansible-core")
        return
    # ssh runs the lab's proxy in this shell, and bash would read ~/.bashrc for each login.
    os.environ["SHELL"] = "/bin/sh"
    with scratch_workspace(simulated=False) as folder:
        try:
            benchmark(folder)
        finally:
            run(folder, PROGRAM, "lab", "down")


if __name__ == "__main__":
    main()
