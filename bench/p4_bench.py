"""Times the P4 commands as whole processes, the preprocessor included."""

import os
import random
import struct
import tempfile
from pathlib import Path

from harness import PROGRAM, measure

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "p4"


def median_run(*arguments: object, runs: int = 7) -> tuple[float, float, float]:
    """The seconds, processor seconds and peak megabytes of a command's median run."""
    return sorted(measure(PROGRAM, "p4", *arguments, statuses=(0, 1))[:3] for _ in range(runs))[runs // 2]


def show(what: str, figures: tuple[float, float, float], target: str = "") -> None:
    seconds, processor, megabytes = figures
    print(f"{what:<52}{seconds * 1000:8.1f} ms ({processor * 1000:.1f} ms CPU){megabytes:6.0f} MB  {target}")


def time_capture(folder: Path, packets: int, routes: int) -> None:
    generator = random.Random(1)
    prefixes = {
        (generator.getrandbits(length) << (32 - length), length)
        for length in generator.choices(range(16, 25), k=routes)
    }
    (folder / "routes.stf").write_text(
        "".join(
            f"add routes destination:{prefix}/{length} forward(port:1, next_hop:2)\n"
            for prefix, length in prefixes
        )
    )
    frames = (
        bytes(12) + b"\x08\x00\x45" + bytes(7) + b"\x40" + generator.randbytes(41) for _ in range(packets)
    )
    (folder / "traffic.pcap").write_bytes(
        struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 65535, 1)
        + b"".join(struct.pack("<8xII", 64, 64) + frame for frame in frames)
    )
    show(
        f"p4 cost, a capture of {packets:,} packets, {routes:,} routes",
        median_run(
            "cost",
            EXAMPLES / "router.p4",
            "--traffic",
            folder / "traffic.pcap",
            "--entries",
            folder / "routes.stf",
            runs=3,
        ),
    )


def time_corpus(corpus: Path) -> None:
    switch = corpus / "large" / "switch" / "switch_p4_16.p4"
    show(
        "p4 cost basic_routing",
        median_run("cost", corpus / "v1model" / "basic_routing-bmv2.p4", "--line-rate", "10G"),
        "target 50 ms",
    )
    show("p4 check switch.p4", median_run("check", switch))
    show("p4 cost switch.p4", median_run("cost", switch, "--line-rate", "10G"), "target 1 s, 200 MB")
    show(
        "p4 cost switch.p4, with a budget near its average",
        median_run("cost", switch, "--budget", 20000),
        "target 1 s, 200 MB",
    )


def main() -> None:
    show("p4 check router.p4", median_run("check", EXAMPLES / "router.p4"))
    if "INTERLOCK_CORPUS" in os.environ:
        time_corpus(Path(os.environ["INTERLOCK_CORPUS"]) / "data" / "p4")
    # Last, since a child's peak memory starts from that of this process.
    with tempfile.TemporaryDirectory() as folder:
        time_capture(Path(folder), 100_000, 10_000)
        time_capture(Path(folder), 1_000_000, 100_000)


if __name__ == "__main__":
    main()
