"""What templates write, and how faults in packages and data are reported."""

import pytest
from services import EXAMPLES, on_router, service_list

INPUT = """leaf-list n { type uint8; } leaf unset { type string; }
    container copied { leaf hostname { type string; } }"""
FIRST = {"name-server": ["a", "b"], "port": [{"name": "e0", "description": "d", "mtu": 600}]}
E0 = FIRST["port"][0]

CASES = [
    ("<vrf><name>v{n}</name></vrf>", {"vrf": [{"name": "v10"}, {"name": "v2"}]}),
    (
        "<?foreach {sort-by(n, 0 - .)}?><name-server>{.}</name-server><?end?>",
        {"name-server": ["a", "b", "10", "2"]},
    ),
    (
        "<?for i=1; {$i < 3}; i={$i + 1}?><name-server>{$i}</name-server><?end?>",
        {"name-server": ["a", "b", "1", "2"]},
    ),
    (
        "<?if {n = 3}?><hostname>x</hostname><?elif {max(n) = 10}?><hostname>y</hostname>"
        "<?else?><hostname>z</hostname><?end?>",
        {"hostname": "y"},
    ),
    (
        "<?if-ned-id x:other?><hostname>x</hostname>"
        "<?elif-ned-id-match edge-.*?><hostname>{$DEVICE}</hostname><?end?>",
        {"hostname": "pe1"},
    ),
    (
        "<?save-context top?><?set-root-node {/devices}?><?set A={count(/device)}?><?switch-context top?>"
        "<hostname>{$A}{/name}</hostname>",
        {"hostname": "3t"},
    ),
    (
        "<?macro host a b='-'?><hostname>$a$b</hostname><?endmacro?><?expand host a='{name}'?>",
        {"hostname": "t-"},
    ),
    ("<?copy-tree {copied}?><hostname>{unset}</hostname>", {"hostname": "copy"}),
    ('<port tags="replace"><name>e0</name><mtu>700</mtu></port>', {"port": [{"name": "e0", "mtu": 700}]}),
    (
        '<port tags="nocreate"><name>e1</name></port><port tags="nocreate"><name>e0</name><mtu>700</mtu>'
        "<vlan><id>1</id></vlan></port>",
        {"port": [{**E0, "mtu": 700}]},
    ),
    (
        '<port child-tags="delete"><name>e0</name><mtu/></port>',
        {"port": [{"name": "e0", "description": "d"}]},
    ),
    (
        '<name-server insert="first">x</name-server><name-server insert="after" value="a">y</name-server>',
        {"name-server": ["x", "a", "y", "b"]},
    ),
    ('<name-server insert="first">{n}</name-server>', {"name-server": ["2", "10", "a", "b"]}),
    ('<name-server insert="first">b</name-server>', {"name-server": ["b", "a"]}),
    ('<name-server insert="first" guard="a">b</name-server>', {"name-server": ["b", "a"]}),
    ('<name-server insert="last" guard="b">a</name-server>', {"name-server": ["b", "a"]}),
    (
        '<name-server>z</name-server><name-server insert="first" guard="z">b</name-server>',
        {"name-server": ["a", "b", "z"]},
    ),
    ('<name-server tags="delete">a</name-server><other xmlns="urn:another:vendor"/>', {"name-server": ["b"]}),
]


def test_each_tag_and_instruction_is_applied_and_taken_back(services):
    services.configure("pe1", FIRST)
    for body, expected in CASES:
        services.package("t", service_list("t", INPUT), {'servicepoint="t"': on_router(body)})
        services.merge("<t><name>t</name><n>10</n><n>2</n><copied><hostname>copy</hostname></copied></t>")
        assert services.router() == FIRST | expected, body
        services.cli("service", "check-sync", "/t[name='t']")
        services.cli("package", "load", "t")  # Makes the server read everything from the store again.
        services.cli("config", "delete", "/t[name='t']")
        assert services.router() == FIRST, body


@pytest.mark.parametrize(
    "body, template, message",
    [
        ("\nleaf x { type string }", "", "t.yang:4:"),
        ("\nleaf x { type nonesuch; }", "", "t.yang:4:"),
        ("", "\n" + on_router("<colour/>"), 't0.xml:3: /edge-router:router has no node named "colour"'),
        ("", on_router("<port><name>a</name><mtu>1</mtu></port>"), "t0.xml:2: /edge-router:router/port/mtu"),
        ("", "<?if {a[}?><?end?>", "t0.xml:2: bad XPath"),
        ("", "<?foreach {a}?>", "t0.xml:2: <?foreach?> lacks its <?end?>"),
    ],
)
def test_a_bad_package_is_refused_with_its_place(services, body, template, message):
    before = services.json("package", "list")
    assert (
        message
        in services.package("t", service_list("t", body), {'servicepoint="t"': template}, status=2).stderr
    )
    assert services.json("package", "list") == before


def test_bad_data_is_refused_with_its_place(services):
    for data, message in [
        ('{"circuit:circuit": [{"name": "c",\n"vlan": 5000}]}', "change.txt:2: /circuit:circuit/vlan"),
        ("<circuit><name>c</name>\n<vlan>x</vlan></circuit>", "change.txt:2: /circuit:circuit/vlan"),
        ("circuit:\n  name: c", "change.txt is neither XML nor a JSON object"),
        ("<circuit><name>c</name></circuit>", "change.txt:1: /circuit:circuit[name='c']/vlan is mandatory"),
        (
            "<vrouter><name>r</name><gateway>pe9</gateway></vrouter>",
            '/gateway = "pe9": there is no such value',
        ),
        (
            on_router("<port><name>a</name><vlan><id>1</id><vrf>v</vrf></vlan></port>"),
            '/vrf = "v": there is no such value',
        ),
    ]:
        assert message in services.merge(data, status=2)["error"]["message"]
    assert services.statuses() == services.router() == {}


def test_a_broken_rule_is_refused_with_its_line(services):
    leaves = """leaf low { type uint8; } leaf high { type uint8; must ". > ../low"; }
        leaf on { type leafref { path /ncs:devices/ncs:device/ncs:name; } }"""
    services.package("t", service_list("t", leaves), {'servicepoint="t"': ""})
    services.merge({"t": [{"name": "old", "low": 1, "high": 2}]})
    for data, start in [
        ('{"t": [{"name": "a"},\n{"name": "b", "low": 1,\n"high": 0}]}', "change.txt:3: "),
        ("<t><name>a</name><on>pe1</on></t>\n<t><name>b</name>\n<on>pe9</on></t>", "change.txt:3: "),
        ('{"t": [{"name": "a"},\n{"name": "old", "low": 5}]}', "change.txt:2: "),
    ]:
        message = services.merge(data, status=2)["error"]["message"]
        assert message.startswith(start + "/t:t[name=") and ("inventory" in message) == ("pe9" in data)


def test_a_package_that_stored_data_needs_cannot_go_or_narrow(services):
    services.merge((EXAMPLES / "vpn.json").read_text())
    assert "needed by /vpn:vpn[name='red']" in services.cli("package", "unload", "vpn", status=2).stderr
    services.cli("package", "unload", "edge-router", status=2)
    assert "site" in services.package("vpn", service_list("vpn", ""), status=2).stderr
    services.cli("package", "unload", "circuit")
    services.cli("service", "check-sync", "/vpn[name='red']")


def test_files_with_old_line_ends_or_no_break_spaces_are_not_misread(services):
    services.package(
        "t", service_list("t", ""), {'servicepoint="t"': on_router("<hostname>{\xa0name\xa0}</hostname>")}
    )
    module = services.path / "t/src/yang/t.yang"
    text = module.read_text()
    module.write_text(text.replace("key name", "key\xa0name"))
    assert "no-break space" in services.cli("package", "load", "t", status=2).stderr
    module.write_bytes(text.replace("\n", "\r").encode())
    services.cli("package", "load", "t")
    services.merge({"t": [{"name": "x"}]})
    assert services.router() == {"hostname": "x"}


def test_java_is_said_not_to_run(services):
    services.write("j/src/java/J.java", "class J {}")
    assert "Java is not run" in services.package("j", service_list("j", "")).stderr
    assert "Java" in services.merge({"j:j": [{"name": "a"}]}, status=2)["error"]["message"]
