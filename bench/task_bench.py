"""Times a one-device task in a small and a large fleet, and a set and push over all of the large one."""

import random
import re
import sys
from pathlib import Path

from harness import FLEET, command, cpu_seconds, import_fleet, median_ms, peak_megabytes, scratch_workspace

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))
from interlock import Network, Task, f_push  # noqa: E402

ONE_DEVICE = 'one = Network(args); one.set("mtu", one.get("mtu")[one.devices[0]] + 1); one.apply(f_push)'
ALL_DEVICES = 'fleet = Network(".*"); fleet.set("firmware", args[0]); fleet.apply(f_push)'


def time_one_device(workspace: Path, names: list[str]) -> float:
    """Prints the times through Python and the command line, and returns the first."""
    def through_library() -> None:
        name = random.choice(names)
        with Task(workspace):
            one = Network(re.escape(name))
            one.set("mtu", one.get("mtu")[name] + 1)
            one.apply(f_push)

    runs, server = 300, command("-C", workspace, "status")["pid"]
    cpu = cpu_seconds(server)
    library = median_ms(through_library, runs)
    cpu = (cpu_seconds(server) - cpu) / runs * 1000
    script = workspace / "one.occam"
    script.write_text(ONE_DEVICE)
    whole = median_ms(lambda: command("-C", workspace, "run", script, re.escape(random.choice(names))), 30)
    print(f"One-device get/set/apply among {len(names):,}: {library:.2f} ms from Python with its syncs, "
          f"{cpu:.2f} ms of server CPU (target 20), {whole:.0f} ms for a whole `interlock run`")
    return library


def time_all_devices(workspace: Path) -> None:
    script = workspace / "all.occam"
    script.write_text(ALL_DEVICES)
    versions = iter(["9.2", "9.3", "9.4"])
    seconds = median_ms(lambda: command("-C", workspace, "run", script, next(versions)), 3) / 1000
    print(f"Locked, journalled set and push on {FLEET:,}: {seconds:.2f} s (target 3.5), server's peak "
          f"{peak_megabytes(command('-C', workspace, 'status')['pid']):.0f} MB")


def main() -> None:
    with scratch_workspace() as workspace:
        small = time_one_device(workspace, import_fleet(workspace, 100))
    with scratch_workspace() as workspace:
        large = time_one_device(workspace, import_fleet(workspace, FLEET))
        print(f"  {large / small:.2f} times as long as among 100 (target: at most 2)")
        time_all_devices(workspace)


if __name__ == "__main__":
    main()
