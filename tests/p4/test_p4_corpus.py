"""Public programs and their tests, from p4c and others.

INTERLOCK_P4_STRIDE=1 takes every valid program; by default the check and the cost take every fourth.
"""

import csv
import os
import random
import re

import pytest
from p4_tools import p4, write, write_pcap

STRIDE = int(os.environ.get("INTERLOCK_P4_STRIDE", 4))


@pytest.fixture
def programs(corpus):
    folder = corpus / "data" / "p4"
    with open(folder / "INDEX.tsv") as index:
        return [
            {**row, "path": folder / row["path"], "include": folder / "include"}
            for row in csv.DictReader(index, delimiter="\t")
        ]


def with_tests(programs, architecture):
    return [
        row["path"]
        for row in programs
        if row["path"].parent.name == architecture and row["path"].with_suffix(".stf").exists()
    ]


def test_valid_programs_are_accepted(programs):
    valid = [row for row in programs if row["kind"] != "error"][::STRIDE]
    refused = [
        row["path"].name
        for row in valid
        if not p4(
            "check", row["path"], *(["-I", row["include"]] if row["arch"] == "tna" else []), status=None
        )["valid"]
    ]
    print(f"accepted {len(valid) - len(refused)} of {len(valid)}; not {refused}")
    assert len(refused) <= 0.01 * len(valid), refused


def test_faulty_programs_are_rejected(programs):
    faulty = [row["path"] for row in programs if row["kind"] == "error"]
    accepted = [path.name for path in faulty if p4("check", path, status=None)["valid"]]
    print(f"rejected {len(faulty) - len(accepted)} of {len(faulty)}; not {accepted}")
    assert len(accepted) <= 0.1 * len(faulty), accepted


def test_standard_programs_get_finite_bounds_with_either_declarations(programs):
    standard = [
        row
        for row in programs
        if row["kind"] != "error" and row["arch"] in ("v1model", "psa", "pna") and row["has_main"] == "1"
    ][::STRIDE]
    faults = []
    for number, row in enumerate(standard):
        report = p4("cost", row["path"], *(["-I", row["include"]] if number % 2 else []), status=None)
        message = report.get("error", {}).get("message", "")
        own = re.search(r"no price for the extern (\w+)", message)
        if not (
            re.search(rf"extern [^;]*\b{own[1]}\b", row["path"].read_text())
            if own
            else not message and 0 <= report["best"] <= report["average"] <= report["worst"] < 1e12
        ):
            faults.append(message or row["path"].name)
    print(f"costed {len(standard)}")
    assert faults == []


@pytest.mark.parametrize("architecture", ["v1model", "psa"])
def test_packet_tests_pass(programs, architecture):
    paths = with_tests(programs, architecture)
    failed = [
        path.name
        for path in paths
        if not p4("test", path, path.with_suffix(".stf"), status=None).get("passed")
    ]
    print(f"passed {len(paths) - len(failed)} of {len(paths)}; not {failed}")
    assert paths and len(failed) <= 0.03 * len(paths), failed


def test_what_the_interpreter_counts_lies_between_the_bounds(programs, tmp_path):
    generator = random.Random(1)
    outside, total = [], 0
    # Some PSA tests send a packet round more often than the default target allows.
    targets = {
        "v1model": "paper",
        "psa": write(tmp_path, "target.yaml", "extends: paper\nlimits: {passes: 64}"),
    }
    for path in with_tests(programs, "v1model") + with_tests(programs, "psa"):
        stf = path.with_suffix(".stf")
        by_port = {}
        for port, digits in re.findall(r"^\s*packet\s+(\d+)\s+([0-9a-fA-F \t]+)", stf.read_text(), re.M):
            by_port.setdefault(port, []).append(bytes.fromhex("".join(digits.split())))
        for port, frames in by_port.items():
            for _ in range(100 // len(by_port)):
                frame = bytearray(generator.choice(frames)) + generator.randbytes(generator.randrange(1, 8))
                frame[generator.randrange(len(frame))] = generator.choice([0, 1, 2, generator.randrange(256)])
                frames.append(bytes(frame[: generator.randrange(len(frame) * 4)]))
            report = p4(
                "cost",
                path,
                "--traffic",
                write_pcap(tmp_path / "generated.pcap", frames),
                "--entries",
                stf,
                "--port",
                port,
                "--target",
                targets[path.parent.name],
                status=None,
            )
            total += len(frames)
            if report.get("capture", {}).get("outside_bounds") != 0:
                outside.append((path.name, report.get("error")))
    print(f"ran {total} packets; outside the bounds: {outside}")
    assert total > 0 and outside == []
