"""Imports a large fleet from each kind of file, and lists a pod of it.

$NORNIR may name a Python that has Nornir, and $ANSIBLE_INVENTORY_PROGRAM ansible-inventory, to run beside it.
"""

import json
import os
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import FLEET, PROGRAM, command, cpu_seconds, measure, peak_megabytes, scratch_workspace

POD = r"dc1\.pod3\..*"

NORNIR_JOB = """
import os, sys, time
from nornir import InitNornir
os.chdir(sys.argv[1])
nornir = InitNornir(logging={"enabled": False})
began = time.perf_counter()
nornir.run(lambda task: None)
print(time.perf_counter() - began, flush=True)
os._exit(0)
"""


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


def time_import(workspace: Path, source: Path, label: str, target: str = "") -> float:
    server = command("-C", workspace, "status")["pid"]
    before = cpu_seconds(server)
    seconds, cpu, megabytes, _ = measure(PROGRAM, "-C", workspace, "inventory", "import", source)
    cpu += cpu_seconds(server) - before
    print(f"{label}: {seconds:.2f} s ({cpu:.2f} s of CPU), peak {megabytes:.0f} MB "
          f"in the command and then {peak_megabytes(server):.0f} MB in the server{target}")
    return seconds


def time_listing(workspace: Path) -> None:
    def median_ms(prepare: Callable[[], object], runs: int) -> float:
        times = []
        for _ in range(runs):
            prepare()
            times.append(measure(PROGRAM, "-C", workspace, "--json", "inventory", "list", POD)[0])
        return statistics.median(times) * 1000

    print(f"  listing one pod: {median_ms(lambda: None, 21):.1f} ms with the server up (target 30), "
          f"{median_ms(lambda: command('-C', workspace, 'stop'), 5):.0f} ms from cold (target 500)")
    for form in "json", "csv", "ansible", "nornir":
        seconds, *_ = measure(PROGRAM, "-C", workspace, "inventory", "export", "--format", form,
                              "-o", workspace / form)
        print(f"  exporting all as {form}: {seconds:.2f} s")


def time_peers(workspace: Path) -> None:
    if python := os.environ.get("NORNIR"):
        load, _, megabytes, output = measure(python, "-c", NORNIR_JOB, write_nornir(workspace, FLEET).parent)
        no_op = float(output)
        print(f"Nornir: {load - no_op:.1f} s to load {FLEET:,} hosts, {no_op:.1f} s for a task that does "
              f"nothing on all, {megabytes:.0f} MB")
    if program := os.environ.get("ANSIBLE_INVENTORY_PROGRAM"):
        seconds, _, megabytes, _ = measure(program, "-i", write_ansible(workspace, FLEET), "--graph")
        print(f"Ansible: {seconds:.1f} s to load and list {FLEET:,} hosts, {megabytes:.0f} MB")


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
    with scratch_workspace() as workspace:
        time_import(workspace, write_nornir(workspace, 10 * FLEET), f"Nornir, {10 * FLEET:,} hosts")
        time_peers(workspace)


if __name__ == "__main__":
    main()
