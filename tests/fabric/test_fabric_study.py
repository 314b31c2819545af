"""The page on the study. Its full run takes minutes, so the small one stands in for it."""

import re

import pytest
from pages import ROOT, Reader, blocks

PAGE = "docs/fabric-study.md"


def table_rows(text):
    return [[cell.strip() for cell in row.split("|")] for row in re.findall(r"^\| (.*) \|$", text, re.M)]


def test_the_small_study_prints_the_tables_of_the_page(tmp_path):
    full, small = blocks(PAGE)
    assert small.text.split() == [*full.text.split(), "--small"]
    printed, shown = table_rows(Reader(tmp_path).follow([small])), table_rows((ROOT / PAGE).read_text())
    assert [row[0] for row in printed[3:]] == [row[0] for row in shown[3:]]
    assert all(0 < float(row[1]) < 10 for row in printed if row[0].startswith(("NDP", "DCTCP")))


@pytest.mark.parametrize("row", [1, 2])
def test_the_designs_have_the_size_and_cost_that_the_page_gives(fabric, row):
    design, *figures = table_rows((ROOT / PAGE).read_text())[row]
    assert design.replace("`", '"') in (ROOT / "examples/fabric/study.py").read_text()
    size = fabric(f"generate {design.strip('`')} -o design.json")
    cost = fabric(f"cost design.json --prices {ROOT}/examples/fabric/prices.yaml")["cost"]["per_endpoint"]
    assert figures == [f"{n:,}" for n in (size["endpoints"], size["routers"], size["links"], round(cost))]
