"""The linux driver's functions other than push."""

import pytest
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
    lab.run("r1 = Network('r1'); r1.apply(f_alloc_ip, address='10.0.0.1'); r1.apply(f_dealloc_ip, address='10.0.0.1')")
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
