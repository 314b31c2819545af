"""The same jobs through the command line, Python and HTTP. bench/task has them through C++.

Words on the command line are the sizes of the fleets.
"""

import json
import random
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from harness import Api, command, import_fleet, median_ms, peak_megabytes, scratch_workspace

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))
from interlock import Network, Task  # noqa: E402

# A job's steps on its region: an operation and its attribute or function.
Steps = list[tuple[str, str]]
UPGRADE = [("apply", "drain"), ("set", "firmware"), ("apply", "push"), ("apply", "undrain")]


def through_python(workspace: Path, pattern: str, steps: Steps) -> None:
    with Task(workspace):
        net = Network(pattern)
        for operation, name in steps:
            getattr(net, operation)(name, *([random.random()] if operation == "set" else []))


def through_command(workspace: Path, pattern: str, steps: Steps) -> None:
    script = workspace / "job.occam"
    script.write_text(f"net = Network({pattern!r})\n" + "".join(
        f"net.{operation}({name!r}{f', {random.random()}' * (operation == 'set')})\n"
        for operation, name in steps))
    assert command("-C", workspace, "run", script)["state"] == "committed"


def through_http(workspace: Path, pattern: str, steps: Steps) -> None:
    with closing(Api(workspace)) as api:
        task = f"/tasks/{json.loads(api.call('POST', '/tasks'))['id']}"
        api.call("POST", f"{task}/regions", pattern=pattern)
        for operation, name in steps:
            if operation == "apply":
                api.call("POST", f"{task}/apply", region=0, function=name)
            else:
                api.call("POST", f"{task}/{operation}", region=0, attribute=name, value=random.random())
        assert json.loads(api.call("POST", f"{task}/commit"))["state"] == "committed"


def time_listing(workspace: Path, pod: Callable[[], str]) -> list[float]:
    def in_python() -> None:
        with Task(workspace):
            Network(pod(), snapshot=True).get()

    with closing(Api(workspace)) as api:
        ways: list[Callable[[], object]] = [
            lambda: command("-C", workspace, "inventory", "list", pod()), in_python,
            lambda: api.call("GET", "/inventory?" + urlencode({"pattern": pod()}))]
        return [median_ms(way, 21) for way in ways]


def show(label: str, times: Iterable[float]) -> None:
    print(f"  {label:36}" + "".join(f"{time:10.1f}" for time in times), flush=True)


def time_fleet(size: int) -> None:
    with scratch_workspace() as workspace:
        names = import_fleet(workspace, size)

        def pod() -> str:
            return re.escape(random.choice(names).rpartition(".")[0]) + r"\..*"

        whole_runs = 1 if size > 1_000_000 else 3
        jobs: list[tuple[str, Callable[[], str], Steps, int]] = [
            ("Get, set and push on one device", lambda: re.escape(random.choice(names)),
             [("get", "mtu"), ("set", "mtu"), ("apply", "push")], 21),
            ("Drain, set, push and undrain a pod", pod, UPGRADE, 11),
            ("Get on all", lambda: ".*", [("get", "firmware")], whole_runs),
            ("Set on all", lambda: ".*", [("set", "owner")], whole_runs),
        ]
        print(f"{f'Among {size:,} devices, in ms':38}{'command':>10}{'Python':>10}{'HTTP':>10}")
        for label, region, steps, runs in jobs:
            show(label, (median_ms(lambda: through(workspace, region(), steps), runs)
                         for through in (through_command, through_python, through_http)))
        show("List a pod", time_listing(workspace, pod))
        print(f"  the server's peak: {peak_megabytes(command('-C', workspace, 'status')['pid']):.0f} MB")


if __name__ == "__main__":
    for word in sys.argv[1:] or ["100", "141312", "1413120"]:
        time_fleet(int(word))
