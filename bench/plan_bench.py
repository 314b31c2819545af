"""Times `plan solve`, from parsing to JSON, as a whole command.

The tasks with a peer's figure need $INTERLOCK_CORPUS for their generator. Those figures are Fast Downward's
with its better encoding, as recorded earlier. Words on the command line choose tasks by name.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import PROGRAM, measure
from plan_families import FAMILIES

# The generator's arguments, and the target.
GENERATED = {
    "cloudburst --apps 1 --clients 3": "10 ms, 34 steps, 19 waves",
    "cloudburst --apps 128 --clients 384": "430 ms (Fast Downward: 43 s), 4352 steps",
    "cloudburst --apps 1280 --clients 3840": "ten times that",
    "fabric --radix 40 --keep 19": "520 ms (Fast Downward: 52 s), 60 waves",
    "switch --clients 200 --services 4": "290 ms (Fast Downward: 29 s), 203 steps",
    "switch --clients 10000 --services 2": "(Fast Downward: over 60 s) 10002 steps",
    "fabric --radix 16 --keep 4": "6 waves",
    "fabric --radix 128 --keep 63": "5 s, 1 GB",
    "oneway --size 200": "1 s",
    "oneway --size 200 --stuck": "1 s, unsolvable",
    "fabric --radix 32 --keep 15 --stuck": "1 s, unsolvable",
}

# Where $FAST_DOWNWARD names its driver script: the encoding and the search with which it does best.
FF = "let(h, ff(), lazy_greedy([h], preferred=[h]))"
PEER_RUNS = {
    "cloudburst --apps 1 --clients 3": ("paper", FF),
    "cloudburst --apps 128 --clients 384": ("guard", None),
    "fabric --radix 40 --keep 19": ("paper", None),
    "switch --clients 200 --services 4": ("guard", FF),
}


def time_task(name: str, task: Path, target: str) -> float:
    _, seconds, megabytes, output = measure(PROGRAM, "--json", "plan", "solve", "--time-limit", 5, task,
                                            statuses=(0, 1))
    plan = json.loads(output)
    print(f"{name:38} {plan['status']:10} {len(plan['steps']):6} steps {plan['waves']:5} waves "
          f"{1000 * seconds:7.1f} ms CPU {megabytes:5.0f} MB  target: {target}", flush=True)
    return seconds


def time_peer(encoding: str, search: str | None, ours: float) -> None:
    files = [f"{encoding}-domain.pddl", f"{encoding}-problem.pddl"]
    words = [*files, "--search", search] if search else ["--alias", "lama-first", *files]
    _, seconds, megabytes, _ = measure(sys.executable, os.environ["FAST_DOWNWARD"], *words)
    print(f"  Fast Downward: {seconds:.2f} s CPU, {megabytes:.0f} MB: {seconds / ours:,.0f} times as long")


def chosen(name: str) -> bool:
    return len(sys.argv) == 1 or any(word in name for word in sys.argv[1:])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        task = Path(folder) / "task.sfp"
        if "INTERLOCK_CORPUS" in os.environ:
            generator = Path(os.environ["INTERLOCK_CORPUS"]).resolve() / "tools" / "make_plan_task.py"
            os.chdir(folder)
            for arguments in filter(chosen, GENERATED):
                subprocess.run(
                    [sys.executable, str(generator), *arguments.split(), "--out", folder], check=True
                )
                seconds = time_task(arguments.replace("--", ""), task, GENERATED[arguments])
                if "FAST_DOWNWARD" in os.environ and arguments in PEER_RUNS:
                    time_peer(*PEER_RUNS[arguments], seconds)
        else:
            print("INTERLOCK_CORPUS is not set, so the generated tasks are skipped")
        for name in filter(chosen, FAMILIES):
            family, _, size = FAMILIES[name]
            text, best = family(size)
            task.write_text(text)
            time_task(
                f"{name} {size}", task, "5 s, " + ("unsolvable" if best is None else f"{best} steps at best")
            )


if __name__ == "__main__":
    main()
