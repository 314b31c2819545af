#!/usr/bin/env python3
"""Slim Fly with layers against a fat tree of like cost, at 10,000 endpoints.

Prints the tables of docs/fabric-study.md. $INTERLOCK names the program, if it is not on the PATH.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, quantiles
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAM = os.path.abspath(os.environ["INTERLOCK"]) if "INTERLOCK" in os.environ else "interlock"
DESIGNS = {"slimfly": "slimfly --q 19 --concentration 14", "fattree": "fattree --k 28 --oversubscription 2"}
SMALL_DESIGNS = {"slimfly": "slimfly --q 5", "fattree": "fattree --k 8 --oversubscription 2"}
LAYERS = {"random": "--layers 9 --rho 0.6", "overlap": "--layers 4 --method overlap"}
WORKLOADS = {"Uniform, 20% load": "uniform --rate 500",
             "Uniform, 40% load": "uniform --rate 1000",
             "Stencil, 20% load": "stencil --rate 500",
             "Adversarial, 20% load": "adversarial --rate 500"}
NDP = "--transport ndp-priority --queue 8 --window 8"
DCTCP = "--transport dctcp --queue 100 --mark 33"
SETUPS = {"NDP, fat tree, spraying": "fattree --balance spray --transport ndp --queue 8 --window 8",
          "NDP, Slim Fly, ECMP": f"slimfly --balance ecmp {NDP}",
          "NDP, Slim Fly, LetFlow": f"slimfly --balance letflow {NDP}",
          "NDP, Slim Fly, 9 random layers": f"random {NDP}",
          "NDP, Slim Fly, 4 overlap layers": f"overlap {NDP}",
          "DCTCP, fat tree, LetFlow": f"fattree --balance letflow {DCTCP}",
          "DCTCP, Slim Fly, ECMP": f"slimfly --balance ecmp {DCTCP}",
          "DCTCP, Slim Fly, LetFlow": f"slimfly --balance letflow {DCTCP}",
          "DCTCP, Slim Fly, 9 random layers": f"random {DCTCP}"}
COMMON = "--link-speed 10G --mtu 9000 --latency 1us --duration 6ms"
# Flows that start in this span meet a network that has filled and is not yet draining.
COUNTED_US = 2000, 4000


def fabric(words: str, *more: object) -> Any:
    return json.loads(subprocess.check_output([PROGRAM, "--json", "fabric", *words.split(), *map(str, more)]))


def simulate(workload: str, setup: str) -> str:
    with tempfile.NamedTemporaryFile("r", dir=".") as file:
        fabric(f"simulate {SETUPS[setup]} --workload {WORKLOADS[workload]} {COMMON}",
               "--sizes", HERE / "sizes.txt", "--flows-csv", file.name)
        flows = [flow for flow in csv.DictReader(Path(file.name).read_text().splitlines())
                 if COUNTED_US[0] <= float(flow["start_us"]) < COUNTED_US[1]]
    short = [float(flow["fct_us"]) for flow in flows if int(flow["bytes"]) <= 64 << 10]
    long = [float(flow["gbit_s"]) for flow in flows if int(flow["bytes"]) >= 1 << 20]
    return f"| {setup} | {mean(long):.2f} | {mean(short):.0f} | {quantiles(short, n=100)[-1]:.0f} |"


def main(designs: dict[str, str]) -> None:
    print("| Design | Endpoints | Routers | Links | Cost per endpoint |\n|---|---|---|---|---|")
    for name, design in designs.items():
        size = fabric(f"generate {design} -o {name}")
        cost = fabric(f"cost {name} --prices", HERE / "prices.yaml")["cost"]["per_endpoint"]
        figures = size["endpoints"], size["routers"], size["links"], round(cost)
        print(f"| `{design}` |", *(f"{figure:,} |" for figure in figures))
    for name, options in LAYERS.items():
        fabric(f"route slimfly {options} -o {name}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tables = {name: [pool.submit(simulate, name, setup) for setup in SETUPS] for name in WORKLOADS}
        for workload, rows in tables.items():
            print(f"\n| {workload} | Long flows, Gb/s | Short flows, mean µs | Short flows, p99 µs |")
            print("|---|---|---|---|")
            for row in rows:
                print(row.result(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="at about 200 endpoints")
    small = parser.parse_args().small
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(SMALL_DESIGNS if small else DESIGNS)
