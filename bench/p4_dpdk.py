"""Checks the cost model against DPDK's software pipeline: p4_dpdk.py [TARGET.yaml]

Runs each program of $INTERLOCK_CORPUS that comes with p4c's compiled .spec on the real pipeline, with empty
tables, and counts instructions with callgrind. Fits a target's prices on every other program, writes it if
asked to, and reports the error of `p4 cost` on the rest. Needs libdpdk-dev and valgrind.
"""

import json
import os
import re
import statistics
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import PROGRAM

ETHERNET = "020000000001020000000002"
IPV4 = "0800450000320001000040%02x00000a0000010a000002"
GUESS = 20.0  # Where the fit starts from.
FRAMES = [
    ETHERNET + IPV4 % 6 + "04d20050" + "00" * 8 + "5002" + "00" * 16,
    ETHERNET + IPV4 % 17 + "04d20035001e0000" + "00" * 22,
    ETHERNET + "88b5" + "00" * 50,
]

# Each constant of the target, and the operations or externs (by pattern) that cost that many instructions.
PRICES = {
    "PACKET": ["packet"],
    "MOVE": ["assign", "validity", "advance", "call", "replica", "shift_stack"],
    "ARITHMETIC": ["arithmetic", "multiply", "divide"],
    "JUMP": ["branch", "select_case", "verify", "value_set"],
    "COMPARE": ["compare", "select"],
    "EXTRACT": ["extract", "lookahead"],
    "EMIT": ["emit"],
    "KEYLESS": ["table_keyless"],
    "EXACT": ["table_exact", "table_selector"],
    "WILDCARD": ["table_lpm", "table_ternary", "table_range"],
}
EXTERN_PRICES = {
    "STATE": ["Register.read", "Register.write", "Counter.count", "DirectCounter.count"],
    "METER": ["Meter.execute", "Meter.dpdk_execute", "DirectMeter.execute", "DirectMeter.dpdk_execute"],
    "HASH": ["Hash.get_hash", "InternetChecksum.add", "InternetChecksum.subtract"],
    "REQUEST": [
        "send_to_port",
        "drop_packet",
        "recirculate",
        "SelectByDirection",
        "psa_normal",
        "psa_resubmit",
        "psa_recirculate",
        "psa_clone_i2e",
        "psa_clone_e2e",
        "InternetChecksum.clear",
        "InternetChecksum.get",
    ],
}


@dataclass
class Sample:
    program: Path
    capture: Path
    instructions: float
    counts: dict[str, float]  # By constant.


def count_instructions(specs: list[Path], folder: Path) -> dict[tuple[str, int], float]:
    """Instructions a packet, by .spec file and frame, for the programs that this DPDK can run."""
    flags = subprocess.check_output(
        ["pkg-config", "--static", "--cflags", "--libs", "libdpdk"], text=True
    ).split()
    # DPDK's archives, without its drivers' start-up code or the libraries that only they need.
    archives = [flag for flag in flags if flag.startswith("-l:")]
    options = [flag for flag in flags if not flag.startswith(("-l", "-Wl"))]
    link = ["-Wl,--start-group", *archives, "-Wl,--end-group", "-lnuma", "-lbsd", "-lpcap", "-lm"]
    subprocess.run(
        [
            "gcc",
            "-O2",
            Path(__file__).parent / "p4" / "dpdk_count.c",
            "-o",
            folder / "count",
            "-DALLOW_EXPERIMENTAL_API",
            *options,
            *link,
        ],
        check=True,
    )
    subprocess.run(
        [
            "valgrind",
            "--tool=callgrind",
            "--instr-atstart=no",
            "--collect-atstart=no",
            "--log-file=log",
            folder / "count",
            ",".join(FRAMES),
            *specs,
        ],
        cwd=folder,
        check=True,
    )
    found = {}
    for dump in folder.glob("callgrind.out.*.*"):
        match = re.search(
            r"Client Request: ([^\n]+) (\d+) (\d+)\n.*^summary: (\d+)", dump.read_text(), re.S | re.M
        )
        if match and int(match[3]) > 0:
            found[match[1], int(match[2])] = int(match[4]) / int(match[3])
    return found


def cost(program: Path, capture: Path, target: object) -> Any:
    return json.loads(
        subprocess.run(
            [PROGRAM, "--json", "p4", "cost", program, "--traffic", capture, "--target", str(target)],
            capture_output=True,
        ).stdout
    )


def collect(corpus: Path, folder: Path) -> list[Sample]:
    specs = sorted(corpus.glob("*/*.p4.spec"))
    measured = count_instructions(specs, folder)
    samples = []
    for number, frame in enumerate(map(bytes.fromhex, FRAMES)):
        capture = folder / f"{number}.pcap"
        capture.write_bytes(
            struct.pack("<IHH8xII8xII", 0xA1B2C3D4, 2, 4, 65535, 1, len(frame), len(frame)) + frame
        )
        for spec in specs:
            report = cost(spec.with_suffix(""), capture, "paper") if (str(spec), number) in measured else {}
            if "capture" in report:
                done = report["capture"]["operations"]
                counts = {
                    name: sum(done.get(operation, 0) for operation in operations)
                    for name, operations in (PRICES | EXTERN_PRICES).items()
                }
                samples.append(Sample(spec.with_suffix(""), capture, measured[str(spec), number], counts))
    run, costed = len({spec for spec, _ in measured}), len({sample.program for sample in samples})
    print(f"{len(specs)} compiled programs; DPDK runs {run}, and the interpreter {costed} of those")
    return samples


def fit(samples: list[Sample]) -> dict[str, float]:
    """Prices, none negative, that minimise the sum of relative errors, by reweighted coordinate descent."""
    prices = dict.fromkeys(PRICES | EXTERN_PRICES, GUESS)
    errors = [
        sum(prices[name] * sample.counts[name] for name in prices) / sample.instructions - 1
        for sample in samples
    ]
    for _ in range(1500):
        weights = [1 / max(abs(error), 0.02) for error in errors]
        for name in prices:
            slopes = [sample.counts[name] / sample.instructions for sample in samples]
            if curvature := sum(weight * slope * slope for weight, slope in zip(weights, slopes)):
                step = max(
                    -sum(w * s * e for w, s, e in zip(weights, slopes, errors)) / curvature, -prices[name]
                )
                prices[name] += step
                errors = [error + step * slope for error, slope in zip(errors, slopes)]
    return prices


def target_text(prices: dict[str, float]) -> str:
    lines = [
        "# DPDK 22.11's software pipeline on x86-64, in instructions, as bench/p4_dpdk.py fitted it.",
        "# A budget takes one instruction a cycle: give --clock as instructions a second to change that.",
        "# Tables were empty, and callgrind sees no cache. Other externs keep the paper's prices.",
        "extends: paper",
        "clock: 2.6GHz",
        "miss: 0",
        "cache_miss: 0",
        "",
        "constants:",
    ]
    for name, price in prices.items():
        note = "  # A guess: no program of the fit does this." if price == GUESS else ""
        lines.append(f"  {name}: {price:.1f}{note}")
    lines += ["", "operations:"]
    lines += [f"  {operation}: {name}" for name, operations in PRICES.items() for operation in operations]
    lines += ["", "externs:"]
    lines += [f"  {extern}: {name}" for name, externs in EXTERN_PRICES.items() for extern in externs]
    return "\n".join(lines) + "\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        samples = collect(Path(os.environ["INTERLOCK_CORPUS"]).resolve() / "data" / "p4", Path(name))
        fitted_on = set(sorted({sample.program for sample in samples})[::2])
        target = Path(sys.argv[1] if len(sys.argv) > 1 else f"{name}/fitted.yaml").resolve()
        target.write_text(target_text(fit([sample for sample in samples if sample.program in fitted_on])))
        others = [sample for sample in samples if sample.program not in fitted_on]
        reports = [cost(sample.program, sample.capture, target) for sample in others]
    errors = sorted(
        abs(report["average"] / sample.instructions - 1) for report, sample in zip(reports, others)
    )
    typical = statistics.median(sample.instructions for sample in samples if sample.program in fitted_on)
    print(f"fitted on {len(fitted_on)} programs; tried on {len(others)} runs of the others")
    median, high = statistics.median(errors), errors[len(errors) * 9 // 10]
    print(f"median error {median:.1%} (target 10%), 90th percentile {high:.1%}")
    blind = statistics.median(abs(typical / sample.instructions - 1) for sample in others)
    print(f"one cost for all programs would give {blind:.1%}")
    print(f"runs above the worst case: {sum(s.instructions > r['worst'] for r, s in zip(reports, others))}")


if __name__ == "__main__":
    main()
