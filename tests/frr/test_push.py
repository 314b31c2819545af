"""Pushing into configurations that Interlock has never seen, and taking it back."""

import os

import pytest

PUSH = "Network('r2').apply(f_push)"

# Written as people do, which is often not as FRR shows it.
WIDE = """
    log syslog informational
    ip route 203.0.113.0 255.255.255.0 Null0
    ipv6 route 2001:DB8:0::/48 blackhole
    ip prefix-list LOOPBACKS permit 10.9.0.0/16 le 24
    bgp as-path access-list OWN permit ^$
    bgp community-list standard SILVER permit 65000:2
    interface eth3
      description {{ text }}
      no shutdown
      bandwidth 1000
      ip ospf hello-interval 3
      ip ospf network point-to-point
      ipv6 address 2001:db8:1::2/64
    route-map IN permit 10
      set local-preference 151
      set community 65000:7 65000:3 additive
    route-map OUT deny 5
      description not this one
      match community SILVER
    router ospf
      network 10.77.0.0/24 area 0
      redistribute static metric 9
    router bgp 65002
      no bgp log-neighbor-changes
      bgp default local-preference 120
      neighbor EDGE peer-group
      neighbor EDGE remote-as 64998
      neighbor EDGE timers 5 15
      neighbor 192.0.2.20 peer-group EDGE
      neighbor 192.0.2.20 shutdown
      neighbor 192.0.2.9 description an old friend
      neighbor 192.0.2.9 ebgp-multihop 3
      neighbor eth9 interface remote-as external
      neighbor EDGE route-map OUT out
      address-family ipv4
        neighbor EDGE activate
        neighbor 192.0.2.9 maximum-prefix 100 80 restart 5
        aggregate-address 10.77.0.0/16 summary-only
        maximum-paths 8
    """


def test_a_wide_push_merges_is_idempotent_and_rolls_back(lab):
    before = lab.running("r2")
    lab.write("templates/linux.j2", WIDE)
    task = lab.run("""
        r2 = Network('r2')
        r2.set('text', 'it\\'s "ours" $(id) ? #1 ünï')
        assert r2.apply(f_push) == {'r2': 'changed'}
        assert r2.apply(f_push) == {'r2': 'unchanged'}
        raise SystemExit(1)
        """, status=4)
    assert [step["op"] for step in task["rollback"]].count("push") == 2
    after = lab.running("r2")
    assert ' description it\'s "ours" $(id) ? #1 ünï\n' in after
    assert set(before.splitlines()) - set(after.splitlines()) == {" set local-preference 150"}
    assert "neighbor EDGE peer-group" in lab.startup("r2")

    lab.cli("task", "rollback", task["id"])
    assert lab.running("r2") == before
    assert before.endswith(lab.startup("r2") + "end\n")


def test_what_leaves_the_template_leaves_the_router(lab):
    before = lab.running("r2")
    replacing_nothing = WIDE.replace("151", "150").replace("no bgp log", "bgp log")
    lab.write("templates/linux.j2", replacing_nothing.replace("{{ text }}", "x"))
    lab.run(PUSH)
    lab.write("templates/linux.j2", "")
    lab.run(PUSH)
    assert lab.running("r2") == before


def test_an_owned_section_loses_what_the_template_lacks(lab):
    before = lab.running("r2")
    lab.write("templates/linux.j2", "{{ owns('ip route') }}ip route 203.0.113.0/24 blackhole")
    task = lab.run(PUSH + "; raise SystemExit(1)", status=4)
    assert lab.running("r2") == before.replace("ip route 192.0.2.0/24", "ip route 203.0.113.0/24")
    lab.cli("task", "rollback", task["id"])
    assert lab.running("r2") == before


@pytest.mark.parametrize("line, cause, status", [
    ("router bgp 65002\n neighbor 192.0.2.77 description x", "Specify remote-as", 4),
    ("interface eth3\n descripshun x", "Unknown command", 4),
    ("router isis 1", "needs isisd", 1),
    ("interface eth3\n description {{ missing }}", "templates/linux.j2:4: 'missing' is undefined", 1),
])
def test_a_faulty_template_leaves_nothing_behind(lab, line, cause, status):
    before = lab.running("r2")
    lab.write("templates/linux.j2", "interface eth1\n description new\n" + line)
    assert cause in lab.run(PUSH, status=status)["failure"]["message"]
    assert lab.running("r2") == before


def test_a_change_by_hand_is_not_overwritten(lab):
    lab.write("templates/linux.j2", "interface eth3\n description ours")
    lab.run(PUSH)
    lab.by_hand("r2", "ip route 192.0.2.128/25 blackhole")
    lab.cli("device", "check", "r2")

    lab.by_hand("r2", "interface eth3\n description theirs\nexit\nno ip route 192.0.2.128/25 blackhole")
    assert "description theirs" in lab.cli("device", "diff", "r2", status=None).stdout
    lab.cli("device", "check", "r2", status=1)
    assert "by hand" in str(lab.run(PUSH, status=1))
    assert "description theirs" in lab.running("r2")
    lab.cli("device", "sync-to", "r2")
    assert "description ours" in lab.running("r2")

    lab.by_hand("r2", "interface eth3\n description theirs")
    lab.cli("device", "sync-from", "r2")
    lab.cli("device", "check", "r2")
    lab.run(PUSH)
    assert "description ours" in lab.running("r2")


def test_a_run_does_just_what_its_dry_run_showed(lab):
    before = lab.running("r2")
    lab.write("templates/linux.j2",
              "{% for n in routes %}ip route 203.0.113.{{ n }}/32 blackhole\n{% endfor %}")
    script = lab.script("""
        r2 = Network('r2')
        r2.apply(f_drain)
        for routes in ([1, 2], [2, 3]):
            r2.set('routes', routes)
            r2.apply(f_push)
        r2.apply(f_alloc_ip)
        r2.apply(f_ping_test)
        r2.apply(f_dealloc_ip)
        r2.apply(f_undrain)
        """)
    shown = lab.cli("run", "--dry-run", "--save", "plan.json", script).stdout
    assert "no ip route 203.0.113.1/32 blackhole" in shown and "no bgp graceful-shutdown" in shown
    assert lab.running("r2") == before
    lab.cli("run", "--expect", "plan.json", script)
    assert "203.0.113.3/32" in lab.running("r2")


def test_a_rollback_leaves_what_was_changed_by_hand_meanwhile(lab):
    by_hand = "ip route 203.0.113.64/26 blackhole\nrouter bgp 65002\n neighbor 192.0.2.50 remote-as 64950"
    undo_by_hand = "no ip route 203.0.113.64/26 blackhole\nrouter bgp 65002\n no neighbor 192.0.2.50"
    lab.by_hand("r2", by_hand)
    expected = lab.running("r2")
    lab.by_hand("r2", undo_by_hand)
    lab.write("templates/linux.j2", WIDE.replace("{{ text }}", "x"))
    task = lab.run(PUSH + "; raise SystemExit(1)", status=4)
    lab.by_hand("r2", by_hand)
    lab.cli("task", "rollback", task["id"])
    assert lab.running("r2") == expected
    lab.by_hand("r2", undo_by_hand)


def test_a_links_unresolved_value_is_not_sent(lab):
    cables = lab.write("cables.csv", "a_end,a_port,z_end,z_port,circuit\nr1,eth2,r2,eth1,{{ order }}")
    assert "`circuit`" in lab.json("inventory", "import", cables)["unresolved"][0]["why"]
    lab.write("templates/linux.j2", """
        {% for link in links if link.port == "eth2" %}
        interface lo
         description {{ link.circuit }}
        {% endfor %}
        """)
    push = "net = Network('r1'); net.apply(f_push)"
    assert "circuit was not resolved" in str(lab.run(push, status=None)["failure"])
    lab.run("Network('r[12]').links.set('circuit', 'c-17'); " + push)
    assert "description c-17" in lab.running("r1")


def test_a_long_prefix_list_is_given_the_time_that_frr_needs(lab):
    entries = int(os.environ.get("LIST_ENTRIES", 600))
    lines = [f"ip prefix-list LONG seq {n + 1} permit 10.{n // 256}.{n % 256}.0/24" for n in range(entries)]
    lab.run("Network('r1').apply(f_push)")
    lab.write("templates/linux.j2", "\n".join(lines))
    lab.run("Network('r1').apply(f_push, timeout=4)")
    assert lab.startup("r1").count("prefix-list LONG") == entries
