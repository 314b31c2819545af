"""Plans and rules on real routers: two spines, two leaves, and two hosts with a link to each leaf."""

import shutil
from pathlib import Path

import pytest
from labs import Lab
from workspace import wait_until

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "plans"
ROUTERS = ["leaf1", "leaf2", "spine1", "spine2"]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab") / "workspace")
    try:
        lab.add_devices(
            {name: {"firmware": "1.0"} for name in [*ROUTERS, "host1", "host2"]},
            [
                (leaf, "", other, "")
                for leaf in ("leaf1", "leaf2")
                for other in ("spine1", "spine2", "host1", "host2")
            ],
        )
        lab.cli("lab", "up")
        yield lab
    finally:
        lab.close()


def test_one_goal_upgrades_every_router_without_loss_though_one_upgrade_fails(lab):
    lab.write(
        "functions/upgrade.yaml",
        """
        run:
          linux: |
            ip rule add priority 1 not iif lo blackhole
            sleep 0.3
            ip rule del priority 1
            if [ -e /run/bad-image ]; then rm /run/bad-image; exit 1; fi
            echo {{ firmware }} > /etc/firmware
        """,
    )
    lab.on("leaf2", "touch", "/run/bad-image")
    with lab.traffic() as report:
        outcome = lab.json("plan", "apply", EXAMPLES / "upgrade.sfp")
    assert outcome["replans"] == 1
    assert [lab.on(name, "cat", "/etc/firmware") for name in ROUTERS] == ["2.0\n"] * 4
    assert report["sent"] > 0 and report["lost"] == 0


def test_the_second_drain_of_a_leafs_uplinks_waits_for_the_first(lab):
    rule = lab.write(
        "rules/uplinks.sfp",
        """
        constraint global leaves_have_a_way_up {
          connected (leaf in devices "leaf.*") to (spine in devices "spine.*")
        }
        """,
    )
    script = lab.script(
        """
        import os, time
        spine = Network(args[0])
        spine.apply(f_drain)
        open(args[0] + '.drained', 'w')
        while not os.path.exists('go'):
            time.sleep(0.02)
        spine.apply(f_undrain)
        """
    )
    first = lab.start("run", script, "spine1")
    wait_until((lab.path / "spine1.drained").exists)
    second = lab.start("run", script, "spine2")
    wait_until(
        lambda: any(
            "leaves_have_a_way_up" in task.get("rule", "") for task in lab.json("task", "list")["tasks"]
        )
    )
    assert "graceful-shutdown" not in lab.running("spine2")
    lab.write("go", "")
    lab.finish(first)
    lab.finish(second)
    rule.unlink()


def test_services_are_observed_and_changed_over_ssh(lab):
    shutil.copytree(EXAMPLES / "services", lab.path, dirs_exist_ok=True)
    task = lab.path / "services.sfp"
    task.write_text(
        task.read_text().replace('"m1"', '"host1"').replace('"m2"', '"host2"').replace('"m3"', '"leaf1"')
    )
    lab.shell("host1", "mkdir /run/demo; touch /run/demo/web1")
    lab.shell("leaf1", "mkdir /run/demo; echo web1 > /run/demo/backend")
    outcome = lab.json("plan", "apply", task)
    assert [each["steps"] for each in outcome["tasks"]] == [
        ["web2.start"],
        ["proxy.redirect(to=web2)"],
        ["web1.stop"],
    ]
    assert (
        lab.on("leaf1", "cat", "/run/demo/backend") == "web2\n" and lab.on("host1", "ls", "/run/demo") == ""
    )

    lab.on("host2", "rm", "/run/demo/web2")
    assert lab.json("plan", "watch", "--rounds", 1, task)["corrections"] == 1
    assert lab.on("host2", "ls", "/run/demo") == "web2\n"
