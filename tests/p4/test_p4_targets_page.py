"""The page on targets. Its calibration needs DPDK, so only the files that it names are checked."""

import re

import pytest
from p4_tools import EXAMPLES, p4, refusal, write
from pages import ROOT, Reader, blocks

PAGE = "docs/p4-targets.md"
ROUTER = EXAMPLES / "router.p4"


def first_column(heading):
    table = re.search(rf"^\| {heading} \|\n((?:\|.*\n)*)", (ROOT / PAGE).read_text(), re.M)[1]
    return {name for row in table.splitlines() for name in re.findall(r"`(\w[\w-]*)`", row.split("|")[1])}


def test_the_target_of_the_page_prices_a_program(tmp_path):
    target, command, _ = blocks(PAGE)
    reader = Reader(tmp_path)
    chip = write(tmp_path / "examples/p4", "chip.yaml", target.text)
    assert "20160 cycles" in reader.follow([command], "examples/p4")  # 84 bytes at 100 Mb/s and 3 GHz.
    assert p4("cost", ROUTER, "--target", chip)["worst"] != p4("cost", ROUTER)["worst"]


@pytest.mark.parametrize("heading, target", [
    (r"Name \| Machine", "extends: none"),
    (r"Key \| Meaning", "none: 1"),
    (r"Operation \| Counted for", "operations: {none: 1}"),
])
def test_a_table_lists_just_what_the_program_takes(tmp_path, heading, target):
    message = refusal("cost", ROUTER, "--target", write(tmp_path, "target.yaml", target))
    assert set(re.split(", | or ", re.split("one of |expected ", message)[-1])) == first_column(heading)


def test_the_calibration_names_files_that_exist():
    script, target = blocks(PAGE)[-1].text.split()[-2:]
    assert (ROOT / script).is_file() and p4("cost", ROUTER, "--target", ROOT / target)["worst"] > 0
