"""Checks from an events file that no two conflicting tasks overlapped. It shares no code with the scheduler.

Usage: check_events.py TRACE.csv DEVICES.txt EVENTS.csv
"""

import csv
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path


def read_rows(path):
    csv.field_size_limit(sys.maxsize)
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def matcher(devices):
    """Python's own regular expressions, tried on the names that end as the pattern plainly does."""
    @cache
    def ending_in(tail):
        return [name for name in ending_in(tail[1:]) if name.endswith(tail)] if tail else devices

    @cache
    def match(pattern):
        plain = re.search(r"(?<![\\\w])\\\.(?:\w|\\\.)*$|(?<=\})[a-z_0-9]+$", pattern[-60:])
        depth = 0
        for token in re.findall(r"\\.|\[\^?\]?[^\]]*\]|[()|]", pattern):
            depth += {"(": 1, ")": -1}.get(token, 0)
            if token == "|" and depth == 0:
                plain = None
        candidates = ending_in(plain[0].replace("\\", "") if plain else "")
        return list(filter(re.compile(pattern).fullmatch, candidates))

    return match


def locks_held(trace, events):
    """Yields (start, end, task, writes, pattern), having checked that each task had the time for its work."""
    tasks = defaultdict(list)
    for number, row in enumerate(trace):
        tasks[row.get("task") or number].append(row)
    for task, (rows, event) in enumerate(zip(tasks.values(), events)):
        starts = [int(start) for start in event["stage_starts_ms"].split()]
        ends = [*starts[1:], int(event["end_ms"])]
        assert int(rows[0]["arrival_ms"]) <= int(event["start_ms"]) == starts[0], f"{event} starts early"
        stage = 0
        for row in rows:
            assert starts[stage] + int(row["duration_ms"]) <= ends[stage], f"{event} ends early"
            yield starts[stage], ends[-1], task, row["mode"] == "write", row["pattern"]
            stage += int(row["duration_ms"]) > 0


def find_conflict(trace_file, devices_file, events_file):
    """Returns two rows of the events file that overlapped and a device that they share, or None."""
    match = matcher(Path(devices_file).read_text().split())
    events = read_rows(events_file)
    holding = defaultdict(list)
    for start, end, task, writes, pattern in sorted(locks_held(read_rows(trace_file), events)):
        for device in match(pattern):
            holding[device] = [lock for lock in holding[device] if lock[0] > start]
            for _, other, other_writes in holding[device]:
                if other != task and (writes or other_writes):
                    return events[other]["task"], events[task]["task"], device
            holding[device].append((end, task, writes))
    return None


if __name__ == "__main__":
    conflict = find_conflict(*sys.argv[1:])
    print("tasks {} and {} overlap on {}".format(*conflict) if conflict else "no conflicting tasks overlap")
    sys.exit(1 if conflict else 0)
