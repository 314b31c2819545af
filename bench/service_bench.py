"""What committing services costs, from the command line to simulated devices and the store."""

import itertools
import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from harness import Api, command, median_ms, peak_megabytes, scratch_workspace

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))
from interlock.services import Data  # noqa: E402

EXAMPLES = Path(__file__).resolve().parent.parent / "examples/services/packages"
DEVICES = 1000

MODULE = """module access { namespace "urn:access"; prefix a; import tailf-ncs { prefix ncs; }
  list access { key name; uses ncs:service-data; ncs:servicepoint access; leaf name { type string; }
    list port { key "device name"; leaf name { type string; } leaf vlan { type uint16; mandatory true; }
      leaf device { type leafref { path "/ncs:devices/ncs:device/ncs:name"; } } } } }"""

TEMPLATE = """<config-template xmlns="http://tail-f.com/ns/config/1.0" servicepoint="access">
  <devices xmlns="http://tail-f.com/ns/ncs"><device><name>{port/device}</name><config>
    <router xmlns="urn:example:edge-router"><port><name>{name}</name>
      <vlan><id>{vlan}</id><description>for {/name}</description></vlan>
    </port></router></config></device></devices></config-template>"""

# Each instance has a unique value, a number from a pool and a kicker of its own.
INDEXED_MODULE = MODULE.replace(
    "key name;", "key name; unique tag; max-elements 999999; leaf tag { type string; }"
)
INDEXED_TEMPLATE = TEMPLATE.replace("for {/name}", "{allocate-id('ids', 'id')}").replace(
    "</devices>",
    """</devices><kickers xmlns="http://tail-f.com/ns/kicker"><data-kicker><id>{string(/name)}</id>
    <monitor>/access[name='{/name}']/tag</monitor><kick-node>..</kick-node>
    <action-name>reactive-re-deploy</action-name></data-kicker></kickers>""",
)


class Bench:
    def __init__(self, folder: Path, module: str = MODULE, template: str = TEMPLATE) -> None:
        self.folder = folder
        for name, text in {
            "access/src/yang/access.yang": module,
            "access/templates/access.xml": template,
            "devices.csv": "name,device_type\n" + "".join(f"r{n},edge-router\n" for n in range(DEVICES)),
        }.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        command("-C", folder, "inventory", "import", folder / "devices.csv")
        command("-C", folder, "package", "load", EXAMPLES / "edge-router", folder / "access")
        self.pid = command("-C", folder, "status")["pid"]

    def server_seconds(self) -> float:
        """With that of threads that have ended, in which stages are computed."""
        return time.clock_gettime((~self.pid << 3) | 2)

    def merge(self, instances: list[dict[str, Any]]) -> tuple[float, float]:
        """The command's wall time, and the server's processor time."""
        file = self.folder / "change.json"
        file.write_text(json.dumps({"access:access": instances}))
        cpu, start = self.server_seconds(), time.perf_counter()
        assert command("-C", self.folder, "config", "merge", file)["devices"]
        return time.perf_counter() - start, self.server_seconds() - cpu

    def small_commit(self, first: int, tagged: bool = False) -> float:
        return statistics.median(self.merge(small(n, 1, tagged))[1] for n in range(first, first + 25))


def port(number: int, devices: int) -> dict[str, Any]:
    return {"device": f"r{number % devices}", "name": f"e{number}", "vlan": 1 + number % 4000}


def small(first: int, count: int, tagged: bool = False) -> list[dict[str, Any]]:
    return [
        {"name": f"s{n}", "port": [port(n, DEVICES)], **({"tag": f"t{n}"} if tagged else {})}
        for n in range(first, first + count)
    ]


def through_each_interface(bench: Bench) -> None:
    instances = (small(n, 1) for n in itertools.count(400_000))
    data, api = Data(bench.folder, wait=True), Api(bench.folder)
    whole = median_ms(lambda: bench.merge(next(instances)), 25)
    python = median_ms(lambda: data.merge({"access:access": next(instances)}), 25)
    http = median_ms(
        lambda: api.call("POST", "/services/merge", data={"access:access": next(instances)}, wait=True), 25)
    print(f"  until it is on its device: {whole:.1f} ms as a command, {python:.1f} ms from Python, "
          f"{http:.1f} ms over HTTP")


def indexed() -> None:
    with scratch_workspace() as folder:
        bench = Bench(folder, INDEXED_MODULE, INDEXED_TEMPLATE)
        pool = {"resource-pools": {"id-pool": [{"name": "ids", "range": {"start": 1, "end": 999_999}}]}}
        (folder / "pool.json").write_text(json.dumps(pool))
        command("-C", folder, "config", "merge", folder / "pool.json")
        bench.merge(small(0, 1000, True))
        among_few = bench.small_commit(200_000, True)
        bench.merge(small(1000, 29_000, True))
        among_many = bench.small_commit(300_000, True)
        print(
            f"with a unique leaf, an allocation and a kicker: {among_few * 1e3:.2f} ms of CPU among 1,000, "
            f"{among_many * 1e3:.2f} ms among 30,000"
        )


def main() -> None:
    with scratch_workspace() as folder:
        bench = Bench(folder)
        bench.merge([{"name": "large", "port": [port(n, 3) for n in range(3000)]}])
        runs = [bench.merge([{"name": "large", "port": [port(n, 3)]}]) for n in range(3000, 3007)]
        wall, cpu = sorted(runs)[len(runs) // 2]
        print(f"adding an interface to 3,000: {wall * 1e3:.0f} ms, {cpu * 1e3:.0f} ms of CPU (target 100 ms)")
    with scratch_workspace() as folder:
        bench = Bench(folder)
        bench.merge(small(0, 1000))
        among_few = bench.small_commit(200_000)
        print(f"a small service among 1,000: {among_few * 1e3:.2f} ms of CPU (target 5 ms)")
        through_each_interface(bench)
        wall, cpu = bench.merge(small(1000, 10_000))
        print(f"10,000 instances in one commit: {wall:.2f} s, {cpu:.2f} s of CPU (target 5 s)", flush=True)
        wall, cpu = bench.merge(small(11_000, 100_000))
        print(f"100,000 instances in one commit: {wall:.2f} s, {cpu:.2f} s of CPU")
        among_many = bench.small_commit(300_000)
        print(
            f"a small service among 111,000 on {DEVICES:,} devices: {among_many * 1e3:.2f} ms of CPU, "
            f"{among_many / among_few:.2f}x that among 1,000 (target 2x); "
            f"peak {peak_megabytes(bench.pid):.0f} MiB"
        )
    indexed()


if __name__ == "__main__":
    main()
