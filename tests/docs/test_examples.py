"""The examples of the manual. Those on real routers are slow, and need INTERLOCK_LAB_EXAMPLES=1 and root."""

import json
import os
import re

import pytest
from commands import unknown_words
from netconfd import Netconfd
from pages import PAGES, ROOT, Block, blocks

SIMULATED = "interlock init net --sim; cd net\n"
IMPORTED = SIMULATED + "python3 ../examples/demo/fat_tree.py 8 > a.yml; interlock inventory import a.yml\n"
SERVICES = "cd examples/services; interlock init . --sim; interlock inventory import inventory.csv\n"
ANSIBLE = "mkdir ansible; printf '[DC1]\\ndc1-leaf1a firmware=9.1\\n' > ansible/inventory\n"

# What a page takes for granted, and the words that mark its blocks that cannot run here.
OFFLINE = {
    "README.md": ("", "make |apt "),
    "docs/fabric-simulation.md": ("", None),
    "docs/fabric.md": ("", None),
    "docs/from-ansible.md": ("", None),
    "docs/from-nso.md": ("", None),
    "docs/inventory.md": (ANSIBLE + SIMULATED, "NETBOX_TOKEN"),
    "docs/p4-cost.md": ("cd examples/p4\n", None),
    "docs/p4.md": ("cd examples/p4\n", None),
    "docs/planning.md": ("", None),
    "docs/regions.md": ("", None),
    "docs/scheduling.md": (IMPORTED, None),
    "docs/services.md": (SERVICES, None),
    "examples/p4/README.md": ("cd examples/p4\n", "lab up"),
    "examples/services/README.md": ("cd examples/services\n", None),
}
IN_THE_LAB = {
    "docs/fabric-deploy.md": None,
    "docs/lab.md": "frr01",
    "examples/p4/README.md": "p4 test",
}


def shell_blocks(page, but=None):
    return [block for block in blocks(page)
            if block.language in ("sh", "console") and not (but and re.search(but, block.text))]


@pytest.mark.parametrize("page", OFFLINE)
def test_a_page_runs(reader, page):
    start, but = OFFLINE[page]
    assert shell_blocks(page, but)
    reader.follow([Block("sh", start), *shell_blocks(page, but)])


@pytest.mark.parametrize("page", ["docs/drivers.md", "docs/routers.md"])
def test_a_page_about_your_own_devices_runs_on_simulated_ones(reader, page):
    [first] = shell_blocks(page)
    assert "interlock init net " in first.text
    assert "committed" in reader.follow([Block("sh", first.text.replace("init net ", "init net --sim "))])


def test_the_netconf_page_runs_on_two_servers(reader):
    servers = Netconfd(*[["--module=ietf-interfaces", "--module=iana-if-type"]] * 2)
    try:
        [block] = shell_blocks("docs/netconf.md")
        columns = re.search("^name,(.*)", block.text, re.MULTILINE)[1].split(",")
        rows = [",".join(str(servers.sshd.settings(index, driver="netconf")[name]) for name in columns)
                for index in range(2)]
        text, count = re.subn(r"^r(\d),netconf,.*", lambda row: f"r{row[1]},{rows.pop(0)}",
                              block.text, flags=re.MULTILINE)
        assert count == 2
        reader.follow([Block("sh", text)])
        assert [servers.values(index, "description") for index in range(2)] == [["uplink"]] * 2
    finally:
        servers.close()


def test_the_first_task_runs(reader):
    script, command = blocks("docs/tasks.md")[:2]
    output = reader.follow([Block("sh", f"{IMPORTED}cat > upgrade.py <<'EOF'\n{script.text}EOF\n"), command])
    assert "8 changed: dc1.pod3.agg0" in output


@pytest.mark.skipif("INTERLOCK_LAB_EXAMPLES" not in os.environ, reason="INTERLOCK_LAB_EXAMPLES is not set")
@pytest.mark.parametrize("page", IN_THE_LAB)
def test_a_page_runs_in_the_lab(reader, page):
    reader.follow(shell_blocks(page, IN_THE_LAB[page]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_all_blocks_are_well_formed_and_name_real_commands(page):
    for language, text in blocks(page):
        if language == "python":
            compile(text, page, "exec")
        elif language == "json":
            json.loads(text)
        elif language in ("sh", "console"):
            assert list(unknown_words(text)) == []


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
