"""Times pushes to netconfd beside ncclient, pushes to FRR's vtysh beside Netmiko, and edits of large trees.

Each peer does on the device what Interlock does: it reads, locks, changes one value, reads back and saves. It
keeps its sessions, as Interlock's server does, and it journals nothing. Needs root, for the private sshd.
"""

import importlib
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import command, cpu_seconds, peak_megabytes, scratch_workspace

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests" / "support"), str(ROOT / "python")]
interlock, netconfd, vtysh, netmiko = map(
    importlib.import_module, ["interlock", "netconfd", "vtysh", "netmiko"]
)

DESCRIPTION = "/ietf-interfaces:interfaces/interface[name='eth0']/description"
TARGET = "target: 2x"
labels = (f"label{number}" for number in itertools.count())


def milliseconds(work: Callable[[str], object], rounds: int = 5) -> float:
    """The median time, after one round to open the sessions."""
    times = []
    for _ in range(rounds + 1):
        start = time.perf_counter()
        work(next(labels))
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def in_task(folder: Path, work: Callable[[Any], object], create: bool = False) -> None:
    with interlock.Task(folder):
        work(interlock.Network(".*", create=create))


def add_devices(folder: Path, devices: dict[str, Any]) -> int:
    """Returns the server's process id."""
    pid: int = command("-C", folder, "status")["pid"]
    in_task(folder, lambda net: net.add(devices), create=True)
    return pid


def with_ncclient(clients: list[Any], label: str) -> None:
    change = netconfd.interfaces(("eth0", f"<description>{label}</description>"))
    edit = f"<config xmlns='{netconfd.NETCONF}'>{change}</config>"

    def prepare(client: Any) -> None:
        client.lock("candidate")
        client.get_config("running")
        client.edit_config(edit)
        client.commit(confirmed=True)
        assert label in client.get_config("running").xml

    def confirm(client: Any) -> None:
        client.commit()
        client.unlock("candidate")

    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(prepare, clients))
        list(pool.map(confirm, clients))


def compare_netconf(entries: int) -> None:
    servers = netconfd.Netconfd([], [], [])
    try:
        for index in range(3):
            servers.reset(index, netconfd.interfaces(*((f"eth{number}", "") for number in range(entries))))
        theirs = milliseconds(
            lambda label: with_ncclient([servers.client(index) for index in range(3)], label)
        )
        with scratch_workspace(simulated=False) as folder:
            server = add_devices(folder, servers.devices(0, 1, 2))
            start = time.perf_counter()
            command("-C", folder, "device", "sync-from")
            first = 1000 * (time.perf_counter() - start)
            cpu = cpu_seconds(server)
            ours = milliseconds(
                lambda label: in_task(
                    folder, lambda net: (net.config.set(DESCRIPTION, label), net.apply("push"))
                )
            )
            cpu = 1000 * (cpu_seconds(server) - cpu) / 6
        print(
            f"3 netconfd of {entries} interfaces, one leaf: {ours:.0f} ms ({cpu:.0f} ms of server CPU); "
            f"ncclient {theirs:.0f} ms; {theirs / ours:.1f}x ({TARGET}); first contact {first:.0f} ms"
        )
    finally:
        servers.close()


def compare_netmiko() -> None:
    with tempfile.TemporaryDirectory() as keys, scratch_workspace(simulated=False) as folder:
        router = vtysh.Router(Path(keys))
        try:
            peer = netmiko.ConnectHandler(
                device_type="cisco_ios",
                host="127.0.0.1",
                port=router.ports[0],
                fast_cli=True,
                username="root",
                use_keys=True,
                key_file=f"{keys}/key",
            )

            def with_netmiko(label: str) -> None:
                peer.send_command("show running-config")
                peer.send_config_set(["interface lo", f"description {label}"])
                assert label in peer.send_command("show running-config")
                peer.save_config()

            theirs = milliseconds(with_netmiko)
            add_devices(folder, {"edge": router.settings(platform="cisco_ios")})
            (folder / "templates" / "netmiko.j2").write_text("interface lo\n description {{ label }}\n")
            ours = milliseconds(
                lambda label: in_task(folder, lambda net: (net.set("label", label), net.apply("push")))
            )
            print(
                f"vtysh over ssh, one line: {ours:.0f} ms; Netmiko with fast_cli {theirs:.0f} ms; "
                f"{theirs / ours:.1f}x ({TARGET})"
            )
        finally:
            router.close()


def time_tree(entries: int) -> None:
    with scratch_workspace() as folder:
        (folder / "yang").mkdir()
        (folder / "yang" / "pump.yang").write_text(netconfd.OWN_MODULE)
        server = add_devices(folder, {"a": {}})
        rules = [{"name": f"rule{number}", "action": "drop"} for number in range(entries)]
        whole = milliseconds(
            lambda label: in_task(
                folder, lambda net: net.config.replace({"note": label, "rule": rules}, "/pump")
            ),
            3,
        )
        one = milliseconds(lambda label: in_task(folder, lambda net: net.config.set("/pump/note", label)), 3)
        print(
            f"tree of {entries} entries, committed: replace all {whole:.0f} ms, set one leaf {one:.0f} ms; "
            f"server peak {peak_megabytes(server):.0f} MB"
        )


if __name__ == "__main__":
    compare_netconf(10)
    compare_netconf(1000)
    compare_netmiko()
    for size in (1000, 10_000, 100_000):
        time_tree(size)
