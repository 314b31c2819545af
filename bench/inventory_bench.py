"""Imports a large fleet from each kind of file, and lists a pod of it."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import PROGRAM, command, cpu_seconds, peak_megabytes, scratch_workspace

FLEET = 141_312
POD = r"dc1\.pod3\..*"


def hosts(size: int) -> Iterator[tuple[str, str, str, int]]:
    """Each host's name, address, datacenter and pod."""
    for i in range(size):
        centre, pod = f"dc{i // 8832}", i // 92 % 96
        yield f"{centre}.pod{pod}.sw{i % 92}", f"10.{i >> 16}.{i >> 8 & 255}.{i & 255}", centre, pod


def write_nornir(folder: Path, size: int) -> Path:
    with open(folder / "hosts.yaml", "w") as file:
        file.writelines(f"{name}:\n  hostname: {address}\n  platform: eos\n  groups: [{centre}]\n"
                        f"  data:\n    role: tor\n    pod: {pod}\n    firmware: 9.1\n"
                        for name, address, centre, pod in hosts(size))
    (folder / "groups.yaml").write_text("".join(f"dc{i}: {{data: {{site: s{i}}}}}\n" for i in range(999)))
    (folder / "defaults.yaml").write_text("username: ops\npassword: example\n")
    return folder / "hosts.yaml"


def write_ansible(folder: Path, size: int) -> Path:
    with open(folder / "hosts.ini", "w") as file:
        file.write("[tors:vars]\nansible_network_os=eos\nansible_user=ops\n[tors]\n")
        file.writelines(f"{name} ansible_host={address} site={centre} pod={pod} firmware=9.1\n"
                        for name, address, centre, pod in hosts(size))
    return folder / "hosts.ini"


def write_csv(folder: Path, size: int) -> Path:
    with open(folder / "hosts.csv", "w") as file:
        file.write("name,host,site,pod,platform,firmware\n")
        file.writelines(f"{','.join(map(str, host))},eos,9.1\n" for host in hosts(size))
    return folder / "hosts.csv"


def write_netbox(folder: Path, size: int) -> Path:
    with open(folder / "devices.json", "w") as file:
        file.write(f'{{"count": {size}, "results": [')
        file.writelines("," * (key > 0) + json.dumps({
            "id": key, "name": name, "site": {"id": 1, "name": centre}, "custom_fields": {"pod": pod},
            "platform": {"id": 1, "name": "Arista EOS"},
            "primary_ip": {"id": key, "address": address + "/32"}})
            for key, (name, address, centre, pod) in enumerate(hosts(size)))
        file.write("]}")
    return folder / "devices.json"


def run_timed(workspace: Path, *arguments: object) -> tuple[float, float, float]:
    """The command's seconds, its processor seconds, and its peak megabytes."""
    began = time.perf_counter()
    child = subprocess.Popen([PROGRAM, "-C", workspace, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_import(workspace: Path, source: Path, label: str, target: str = "") -> float:
    server = command("-C", workspace, "status")["pid"]
    before = cpu_seconds(server)
    seconds, cpu, megabytes = run_timed(workspace, "inventory", "import", source)
    cpu += cpu_seconds(server) - before
    print(f"{label}: {seconds:.2f} s ({cpu:.2f} s of CPU), peak {megabytes:.0f} MB "
          f"in the command and then {peak_megabytes(server):.0f} MB in the server{target}")
    return seconds


def time_listing(workspace: Path) -> None:
    def median_ms(prepare: Callable[[], object], runs: int) -> float:
        times = []
        for _ in range(runs):
            prepare()
            times.append(run_timed(workspace, "--json", "inventory", "list", POD)[0])
        return statistics.median(times) * 1000

    print(f"  listing one pod: {median_ms(lambda: None, 21):.1f} ms with the server up (target 30), "
          f"{median_ms(lambda: command('-C', workspace, 'stop'), 5):.0f} ms from cold (target 500)")
    for form in "json", "csv", "ansible", "nornir":
        seconds = run_timed(workspace, "inventory", "export", "--format", form, "-o", workspace / form)[0]
        print(f"  exporting all as {form}: {seconds:.2f} s")


def main() -> None:
    with scratch_workspace() as workspace:
        tenth = time_import(workspace, write_nornir(workspace, FLEET // 10), f"Nornir, {FLEET // 10:,} hosts")
    with scratch_workspace() as workspace:
        source = write_nornir(workspace, FLEET)
        label = f"Nornir, {FLEET:,} hosts in {source.stat().st_size / 1e6:.0f} MB"
        whole = time_import(workspace, source, label, " (targets 3 s and 250 MB)")
        print(f"  ten times the hosts took {whole / tenth:.1f} times as long (target 12)")
        time_import(workspace, source, "  again, unchanged")
        time_listing(workspace)
    for label, write in ("Ansible INI", write_ansible), ("CSV", write_csv), ("NetBox JSON", write_netbox):
        with scratch_workspace() as workspace:
            time_import(workspace, write(workspace, FLEET), f"{label}, {FLEET:,} hosts")


if __name__ == "__main__":
    main()
