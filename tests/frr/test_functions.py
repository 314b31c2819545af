"""The linux driver's functions other than push."""

import json
import os

import pytest
from labs import Lab
from workspace import wait_until

SHARED = "198.51.100.0/24"


def test_drain_moves_paths_away_and_a_rollback_restores_all(lab):
    before = lab.running("r2")
    lab.write("templates/linux.j2", "interface eth3\n description firmware {{ firmware }}")
    task = lab.run("""
        r2 = Network('r2')
        r2.apply(f_drain)
        r2.set('firmware', '9.2')
        r2.apply(f_push)
        r2.apply(f_alloc_ip, address='198.18.0.2')
        r2.apply(f_ping_test)
        r2.apply(f_optic_test)
        r2.apply(f_optic_test, ports='eth8')
        """, status=4)
    assert "eth8: no such interface" in str(task)
    assert [step["op"] for step in task["rollback"]] == ["dealloc_ip", "restore", "push", "undrain"]
    wait_until(lambda: lab.next_hops("r1", SHARED) == ["eth3"], "r1 to avoid r2")
    assert "198.18.0.2" in lab.on("r2", "ip", "address")

    lab.cli("task", "rollback", task["id"])
    assert lab.running("r2") == before
    assert "198.18.0.2" not in lab.on("r2", "ip", "address")
    wait_until(lambda: lab.next_hops("r1", SHARED) == ["eth2", "eth3"], "r1 to use r2")


def test_a_router_drained_by_hand_stays_drained(lab):
    lab.by_hand("r3", "router bgp 65003\n bgp graceful-shutdown")
    before = lab.running("r3")
    lab.run("Network('r3').apply(f_drain); raise SystemExit(1)", "--on-failure", "rollback", status=1)
    assert lab.running("r3") == before
    lab.cli("device", "check", "r3", status=1)
    lab.by_hand("r3", "router bgp 65003\n no bgp graceful-shutdown")


def test_a_real_address_is_never_taken_for_a_test_address(lab):
    lab.run("for function in f_alloc_ip, f_dealloc_ip: Network('r1').apply(function, address='10.0.0.1')")
    assert "10.0.0.1/32" in lab.on("r1", "ip", "address")


def test_ping_fails_without_an_answer(lab):
    assert "no answer to ping from 10.9.9.9" in str(
        lab.run("Network('r1').apply(f_ping_test, target='10.9.9.9', timeout=2)", status=1))


def test_exec_reads_and_hides_passwords(lab):
    shown = lab.cli("exec", "r1", "show running-config").stdout
    assert "neighbor 192.0.2.9 password ********" in shown and "typed-by-hand" not in shown
    assert "10.0.0.1/32" in lab.cli("exec", "r1", "ip -br address show").stdout


@pytest.mark.parametrize("command", ["clear bgp *", "ip l s eth2 down", "uptime; reboot", "hostname x"])
def test_exec_refuses_what_could_write(lab, command):
    result = lab.cli("exec", "r1", command, status=None)
    assert result.returncode != 0 and "not a read-only command" in result.stdout + result.stderr


def test_a_users_function_takes_text_and_is_undone(lab):
    lab.write("functions/mark.yaml", """
        kind: undo-with
        undo: unmark
        run:
          linux: printf %s "{{ text }}" > /etc/mark
        """)
    lab.write("functions/unmark.yaml", "kind: undo-with\nundo: mark\nrun: {linux: rm /etc/mark}")
    text = "a'b\"; touch /etc/broken-out $(touch /etc/broken-out)\nc"
    task = lab.run(f"Network('r1').apply('mark', text={text!r}); raise SystemExit(1)", status=4)
    assert lab.on("r1", "cat", "/etc/mark") == text
    lab.cli("task", "rollback", task["id"])
    lab.shell("r1", "[ ! -e /etc/mark ] && [ ! -e /etc/broken-out ]")


def test_a_timeout_is_in_doubt_until_the_command_has_ended(lab):
    lab.write("functions/slow.yaml", """
        kind: push
        timeout: 1
        run:
          linux: touch /run/began; until [ -e /run/go ]; do sleep 0.05; done
        """)
    task = lab.run("Network('r1').apply('slow')", status=4)
    assert "unknown" in str(task)
    assert "still running" in str(lab.json("task", "rollback", task["id"], status=4))
    lab.on("r1", "touch", "/run/go")
    wait_until(lambda: lab.cli("task", "rollback", task["id"], status=None).returncode == 0, "the rollback")


SCRIPTED, BY_HAND = "ip route 203.0.113.0/25 blackhole", "ip route 203.0.113.128/25 blackhole"


def hold_after(lab, run, **more):
    """Returns a task that is held by a function. Its script does nothing when a rollback runs it again."""
    lab.on("r1", "touch", "/run/armed")
    run = f"rm /run/armed || exit 0; {run}" if isinstance(run, str) else run
    lab.write("functions/scripted.yaml", json.dumps({"kind": "push", "run": {"linux": run}, **more}))
    return lab.run("Network('r1').apply('scripted')", status=4)["id"]


@pytest.mark.parametrize("ending", ["overdue", "failed", "refused"])
def test_a_function_that_never_reported_back_is_undone_but_not_changes_by_hand(lab, ending):
    first = lab.running("r1")
    configure = f"vtysh -c configure -c '{SCRIPTED}'"
    if ending == "overdue":
        task = hold_after(lab, f"until rm /run/on 2> /dev/null; do sleep 0.05; done; {configure}", timeout=2)
        lab.on("r1", "touch", "/run/on")
    else:
        refused = {"configure": [SCRIPTED, "amiss"]}
        task = hold_after(lab, f"{configure}; false" if ending == "failed" else refused)
    wait_until(lambda: "\nend\n" in lab.shell("r1", "cat /run/tmp/interlock-after-* || true"), "the end")
    assert SCRIPTED in lab.running("r1")
    lab.by_hand("r1", BY_HAND)
    wait_until(lambda: lab.cli("task", "rollback", task, status=None).returncode == 0, "the rollback")
    assert BY_HAND in lab.startup("r1") and "interlock-after" not in lab.on("r1", "ls", "/run/tmp")
    lab.by_hand("r1", "no " + BY_HAND)
    assert lab.running("r1") == first


def test_with_no_record_of_a_script_a_rollback_stops_and_names_the_lines(lab):
    task = hold_after(lab, "false")
    lab.shell("r1", "rm /run/tmp/interlock-after-*")  # As a reboot does.
    lab.by_hand("r1", BY_HAND)
    assert f"`{BY_HAND}` was added" in str(lab.json("task", "rollback", task, status=4))
    assert BY_HAND in lab.running("r1")
    lab.by_hand("r1", "no " + BY_HAND)
    lab.cli("task", "rollback", task)


@pytest.mark.parametrize("at_rollback", [{"KEY": "planted-key"}, {}], ids=["known", "unknown"])
def test_a_secret_in_an_argument_is_shown_nowhere_and_its_line_is_undone(lab, at_rollback):
    first = lab.running("r1")
    lines = ["ip prefix-list {{ args.key }} seq 5 permit 10.0.0.0/8"]
    lab.write("functions/label.yaml", json.dumps({"kind": "push", "run": {"linux": {"configure": lines}}}))
    task = lab.run("Network('r1').apply('label', key='secret:env:KEY'); 1 / 0", status=4,
                   env={**os.environ, "KEY": "planted-key"})
    assert "prefix-list planted-key" in lab.running("r1")
    assert "planted-key" not in str(task)
    undone = lab.json("task", "rollback", task["id"], env={**os.environ, **at_rollback})
    assert lab.running("r1") == first
    shown = str(undone) + str(lab.json("task", "show", task["id"]))
    assert "planted-key" not in shown
    assert ("no ip prefix-list" in shown) == bool(at_rollback)


def test_containerlabs_frr01_runs_a_task_and_rolls_it_back(corpus, tmp_path):
    lab = Lab(tmp_path / "workspace")
    try:
        lab.cli("inventory", "import", corpus / "data/inventories/containerlab/frr01_frr01.clab.yml")
        roles = {device["name"]: device["role"] for device in lab.json("lab", "up", "--bare")["devices"]}
        assert (roles["router1"], roles["PC1"]) == ("router", "host")
        for n in (1, 2, 3):
            lab.by_hand(f"router{n}", f"""
                router bgp 6500{n}
                 bgp router-id 10.0.0.{n}
                 neighbor eth1 interface remote-as external
                 neighbor eth2 interface remote-as external
                """)
        before = lab.running("router2")
        lab.write("templates/linux.j2", "interface eth3\n description {{ note }}")
        lab.run("""
            router = Network('router2')
            router.apply(f_drain)
            router.set('note', 'new')
            router.apply(f_push)
            router.apply(f_ping_test)
            router.apply(f_undrain)
            raise SystemExit(1)
            """, status=4)
        assert "description new" in lab.running("router2")
        lab.cli("task", "rollback", lab.tasks_in("held")[0]["id"])
        assert lab.running("router2") == before
    finally:
        lab.close()


def test_an_upgrade_is_undone_with_the_version_before_or_not_begun(lab):
    lab.write("functions/upgrade.yaml", "run:\n  linux: echo {{ image }} > /etc/image")
    upgrade = "r1 = Network('r1'); r1.set('image', 'new'); r1.apply(f_upgrade); raise SystemExit(1)"
    assert "could not be undone" in lab.run(upgrade, status=1)["failure"]["message"]
    lab.run("Network('r1').set('image', 'old')")
    lab.run(upgrade, "--on-failure", "rollback", status=1)
    assert lab.on("r1", "cat", "/etc/image") == "old\n"
