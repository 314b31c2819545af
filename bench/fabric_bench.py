"""Times the fabric commands on one core. $HTSIM_NDP may name htsim's program, to run beside them."""

import json
import os
import random
import tempfile
from pathlib import Path

from harness import PROGRAM, command, measure

CORPUS = os.environ.get("INTERLOCK_CORPUS") and os.path.abspath(os.environ["INTERLOCK_CORPUS"])


def report(what: str, words: str, target: str = "") -> tuple[float, float]:
    _, seconds, megabytes, output = measure(PROGRAM, "--json", "fabric", *words.split())
    result = json.loads(output)
    figures = f"{seconds:.2f} s, {megabytes:.0f} MB"
    if "packets" in result:
        assert result["finished"] == result["flows"]
        figures += f", {result['packets'] / seconds / 1e6:.2f} M packets/s"
    if "three_disjoint_share" in result:
        figures += f", {result['three_disjoint_share']:.1%} of pairs with three disjoint paths"
    print(f"{what}: {figures}" + (f" (target {target})" if target else ""), flush=True)
    return seconds, megabytes


def permutation_matrix() -> Path:
    if CORPUS:
        return Path(CORPUS, "data/fabric/perm_1024_2MB.cm")
    order = random.Random(1).sample(range(1024), 1024)
    flows = "".join(f"{order[i - 1]}->{order[i]} id {i + 1} start 0 size 2000000\n" for i in range(1024))
    path = Path("permutation.cm")
    path.write_text(f"Nodes 1024\nConnections 1024\n{flows}")
    return path


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for design in "fattree --k 16 -o k16", "fattree --k 36 -o k36", "slimfly --q 19 -o q19":
            command("fabric", "generate", *design.split())
        report("Analysis of Slim Fly q=19", "analyze q19")
        report("9 random layers and their tables for q=19", "route q19 --layers 9 --rho 0.6 -o routes",
               "0.5 s, 97%")
        report("4 overlap-minimising layers", "route q19 --layers 4 --method overlap -o overlap", "0.5 s")
        matrix = permutation_matrix()
        seconds, megabytes = report("1,024 flows of 2 MB on a fat tree", f"simulate k16 --traffic {matrix}",
                                    "20 times as fast as htsim, in half its memory")
        if "HTSIM_NDP" in os.environ:
            _, theirs, their_megabytes, _ = measure(
                os.environ["HTSIM_NDP"], "-tm", matrix,
                *"-nodes 1024 -tiers 3 -mtu 4000 -q 35 -cwnd 50 -linkspeed 100000 -hop_latency 1".split(),
                *"-switch_latency 0 -strat perm -seed 13 -end 400".split())
            print(f"  htsim: {theirs:.1f} s, {their_megabytes:.0f} MB: "
                  f"{theirs / seconds:.0f} times the time, {their_megabytes / megabytes:.1f} the memory")
        for what, words in [("11,664 flows of 2 MB on a fat tree, NDP", "k36"),
                            ("10,830 on Slim Fly with layers, NDP", "routes"),
                            ("10,830 on Slim Fly with layers, DCTCP", "routes --transport dctcp")]:
            report(what, f"simulate {words} --workload permutation", "20 s, 1 GB")


if __name__ == "__main__":
    main()
