"""The template-only packages of Cisco's NSO-developer/nso-examples, unchanged.

That repository has no licence, so none of it is here. $INTERLOCK_NSO_EXAMPLES names a checkout.
"""

import os
from pathlib import Path

import pytest
from services import Services

CHECKOUT = Path(os.environ.get("INTERLOCK_NSO_EXAMPLES", ""))
pytestmark = pytest.mark.skipif(not CHECKOUT.name, reason="INTERLOCK_NSO_EXAMPLES is not set")

IOS, XR, ROUTER = "cisco-ios-netsim-cli-1.0", "cisco-iosxr-netsim-cli-1.0", "router-nc-1.1"
BASICS = "service-management/implement-a-service/packages"
LSA = "layered-services-architecture"


@pytest.fixture
def lab(tmp_path):
    """Makes a workspace of {device: model} with these packages. A model is a common one, or among them."""
    made = []

    def make(devices, *packages):
        made.append(Services(tmp_path / str(len(made))))
        made[-1].add_devices({name: {"device_type": model} for name, model in devices.items()})
        common = [CHECKOUT / "common/packages" / model for model in set(devices.values())]
        own = [CHECKOUT / package for package in packages]
        named = {package.name for package in own}
        made[-1].cli("package", "load", *own, *(model for model in common if model.name not in named))
        return made[-1]

    yield make
    for workspace in made:
        workspace.close()


def values(workspace, device, expression):
    """What an expression selects in a device's tree, which the simulated device must have too."""
    tree = f"/devices/device[name='{device}']/config"
    assert workspace.json("config", "show", tree) == workspace.sim(device)["config"]
    return [
        node.get("value") for node in workspace.json("config", "xpath", expression, "--at", tree)["nodes"]
    ]


def configure(workspace, device, xml):
    workspace.merge(f"<devices><device><name>{device}</name><config>{xml}</config></device></devices>")


def initial(path):
    """The content of a simulator's initial configuration."""
    text = (CHECKOUT / path).read_text()
    return text.partition("<config")[2].partition(">")[2].rpartition("</config>")[0]


def removes_cleanly(workspace, path, devices, create):
    first = [workspace.sim(device)["config"] for device in devices]
    create()
    workspace.cli("service", "check-sync", "/")
    workspace.cli("config", "delete", path)
    assert [workspace.sim(device)["config"] for device in devices] == first and workspace.statuses() == {}


def test_link_migration(lab):
    net = lab({"ex1": ROUTER, "ex2": ROUTER}, "nano-services/link-migration/packages/link")
    link, old, new = "/link[name='t2']", "ex1-eth0-ex2-eth0", "ex1-eth0-ex2-eth1"
    whole = "init dev-setup ready"

    def ends(far, **more):
        keys = {"a-device": "ex1", "a-interface": "eth0", "b-device": "ex2", "b-interface": far}
        return {"link": [{"name": "t2", "unit": 17, "vlan-id": 1, "endpoints": [keys | more]}]}

    def carriers():
        return [
            values(net, name, "sys/interfaces/interface[unit[name=17]/vlan-id=1]/name")
            for name in ("ex1", "ex2")
        ]

    net.merge(ends("eth0", **{"test-passed": True}))
    assert net.plan(link) == {"self": "init ready", old: whole} and carriers() == [["eth0"], ["eth0"]]
    assert list(net.merge(ends("eth1"), operation="replace")["devices"]) == ["ex2"]
    assert list(net.plan(link).items()) == [
        ("self", "init ready"),
        (new, "init dev-setup"),
        (old, "< " + whole),
    ]
    assert carriers() == [["eth0"], ["eth0", "eth1"]]
    net.merge(ends("eth1", **{"test-passed": True}))
    assert net.plan(link) == {"self": "init ready", new: whole} and carriers() == [["eth0"], ["eth1"]]
    net.cli("config", "delete", link)
    assert net.statuses() == {} and carriers() == [[], []]


@pytest.mark.parametrize(
    "version, instances, expected",
    [
        ("v1", [{"name": "a"}, {"name": "b"}], [[1], []]),
        ("v1.1", [{"name": "c1"}, {"name": "c2"}], [[1], [1]]),
        ("v1.2", [{"name": "c1"}, {"name": "c2"}], [[1], [2]]),
        ("v2", [{"name": "a", "target-device": "c2"}, {"name": "b"}], [[], [1]]),
        (
            "v2.1",
            [
                {"name": "a", "target-device": "c1"},
                {"name": "b", "target-device": "c2", "dns-server-ip": "192.0.2.9"},
            ],
            [[1], [9]],
        ),
        ("v3", [{"name": "a", "target-device": ["c1", "c2"], "dns-server-ip": "192.0.2.9"}], [[9], [9]]),
        ("v4", [{"name": "a", "target-device": "c2", "dns-servers": "two"}], [[], [5, 6]]),
    ],
)
def test_dns(lab, version, instances, expected):
    net = lab({"c1": IOS, "c2": IOS}, f"{BASICS}/dns-{version}")
    if version == "v4":
        net.merge({"dns-options": {"dns-option": [{"name": "two", "servers": ["192.0.2.5", "192.0.2.6"]}]}})

    def create():
        net.merge({"dns": instances})
        for device, hosts in zip(("c1", "c2"), expected):
            assert values(net, device, "ip/name-server//address") == [f"192.0.2.{host}" for host in hosts]

    removes_cleanly(net, "/dns", ["c1", "c2"], create)


def test_iface(lab):
    net = lab({"c1": IOS}, f"{BASICS}/iface-v1")

    def create():
        net.merge({"iface": [{"name": "a", "device": "c1", "interface": "0/1", "ip-address": "10.1.2.3"}]})
        assert values(net, "c1", "interface/GigabitEthernet[name='0/1']//primary/*") == [
            "10.1.2.3",
            "255.255.255.0",
        ]

    removes_cleanly(net, "/iface", ["c1"], create)


@pytest.mark.parametrize("helper", [True, False])
def test_shared_delete(lab, helper):
    """Deletes are counted here, so the neighbour stays away without the helper service too."""
    net = lab({"c1": IOS}, "service-management/shared-delete/packages")
    neighbour = "<neighbor><id>1.2.3.4</id><remote-as>7</remote-as></neighbor>"
    configure(net, "c1", f"<router><bgp><as-no>64512</as-no>{neighbour}</bgp></router>")

    def create():
        common = {"device": "c1", "use-shared-delete": helper}
        net.merge({"bgp-routing": [{"name": name, "peer": f"10.1.1.{name}", **common} for name in "12"]})
        net.cli("config", "delete", "/bgp-routing[name='1']")
        assert values(net, "c1", "router/bgp/neighbor/id") == ["10.1.1.2"]

    removes_cleanly(net, "/bgp-routing", ["c1"], create)


def test_mpls_vpn_simple(lab):
    example = "service-management/mpls-vpn-simple"
    net = lab({"ce0": IOS, "ce2": IOS, "xr": XR}, f"{example}/packages/l3vpn")
    for device, file in (("ce0", "ios"), ("ce2", "ios"), ("xr", "iosxr")):
        configure(net, device, initial(f"{example}/initial_data/{file}.xml"))

    def port(number, address):
        return {"interface-name": "GigabitEthernet", "interface-number": number, "ip-address": address}

    def endpoint(n, device):
        ce = {"device": device, "local": port("0/9", f"192.168.{n}.1"), "link": port("0/2", f"10.{n}.1.1")}
        pe = {"device": "xr", "link": port(f"0/0/0/{n}", f"10.{n}.1.2")}
        return {"id": f"c{n}", "as-number": 65001, "ce": ce, "pe": pe}

    def create():
        net.merge(
            {"l3vpn:vpn": {"l3vpn": [{"name": "v", "endpoint": [endpoint(1, "ce0"), endpoint(2, "ce2")]}]}}
        )
        assert values(net, "ce2", "interface/*[description]//primary/address") == ["10.2.1.1", "192.168.2.1"]
        assert values(net, "ce0", "router/bgp[as-no=65001]/neighbor[remote-as=100]/id") == ["10.1.1.2"]
        assert values(net, "xr", "interface/*[vrf='v']/ipv4/address/ip") == ["10.1.1.2", "10.2.1.2"]
        assert values(net, "xr", "router/bgp//vrf[rd='65001:1']/neighbor[remote-as=65001]/id") == [
            "10.1.1.1",
            "10.2.1.1",
        ]

    removes_cleanly(net, "/l3vpn:vpn/l3vpn", ["ce0", "ce2", "xr"], create)


def test_qinq(lab):
    packages = "service-management/datacenter-qinq/packages"
    net = lab(
        {"c0": IOS, "c1": IOS, "p0": "pica8-nc-1.0"}, f"{packages}/qinq-template", f"{packages}/pica8-nc-1.0"
    )

    for device, file in (("c0", "ios"), ("c1", "ios"), ("p0", "pica8"), ("p0", "p0")):
        configure(net, device, initial(f"{packages}/../initial_data/{file}_init.xml"))

    def customer(name, vlan, switch, trunk, edge):
        edges = [
            {
                "switch": switch,
                "trunk-interface": [trunk],
                "edge-interface": [{"interface": edge, "c-vlan": [13, 15]}],
            }
        ]
        core = [{"switch": "c1", "trunk-interface": ["1/1", "1/2"]}]
        return {"qinq-template": [{"name": name, "s-vlan": vlan, "edge-switch": edges, "core-switch": core}]}

    def create():
        net.merge(customer("a", 444, "p0", "ae10", "ge-1/1/1"))
        net.merge(customer("b", 777, "c0", "1/2", "2/1"))
        assert values(net, "c1", "interface/FastEthernet//allowed/vlan/vlans") == ["444", "777"] * 2
        assert values(net, "c0", "interface/FastEthernet[switchport/mode/dot1q-tunnel]//access/vlan") == [
            "777"
        ]
        assert values(net, "p0", "interface/gigabit-ethernet//ingress/cvid[qvid/id=444]/id") == ["13", "15"]
        assert "s-vlan must be unique" in str(net.merge(customer("c", 444, "c0", "1/2", "1/1"), status=2))
        assert "interface must be unique" in str(net.merge(customer("c", 555, "c0", "1/2", "2/1"), status=2))

    removes_cleanly(net, "/qinq-template", ["c0", "c1", "p0"], create)


def test_enterprise_dns(lab):
    net = lab({"ex0": ROUTER}, "northbound-interfaces/commit-parameters/package-repository/enterprise-dns")

    def create():
        instance = {"name": "a", "device": "ex0", "dns-server": "192.0.2.7", "search-domain": "a.example"}
        net.merge({"enterprise-dns": {"enterprise-dns-instances": [instance]}})
        assert values(net, "ex0", "sys/dns/search/domain | sys/dns/server/address") == [
            "a.example",
            "192.0.2.7",
        ]

    removes_cleanly(net, "/enterprise-dns/enterprise-dns-instances", ["ex0"], create)


@pytest.mark.parametrize(
    "example, leaves",
    [
        ("ned-migration", {"router-nc-1.0": "domain", "router-nc-1.1": "search"}),
        ("ned-upgrade", {"router-nc-1.0": "domain"}),
    ],
)
def test_acme_dns_follows_each_devices_model(lab, example, leaves):
    packages = f"device-management/{example}/packages"
    net = lab({model: model for model in leaves}, *(f"{packages}/{name}" for name in ("acme-dns", *leaves)))

    def create():
        net.merge({"acme-dns": {"devices": list(leaves), "default-search-domain": "a.example"}})
        for model, leaf in leaves.items():
            assert values(net, model, f"sys/dns/{leaf}") == ["a.example"]

    removes_cleanly(net, "/acme-dns", list(leaves), create)


LAYERS = {
    "lsa-single-version-deployment": ("package-store/cfs-vlan", "package-store/rfs-vlan"),
    "lsa-multi-version-deployment": ("package-store/cfs-vlan", "package-store/rfs-vlan"),
    "lsa-scaling": ("upper-nso/packages/cfs-vlan", "lower-nso-1/packages/rfs-vlan"),
}


@pytest.mark.parametrize("example", LAYERS)
def test_layered_services(lab, example):
    """The lower nodes are devices that rfs-vlan models. What one is sent is then run as a workspace's own."""
    cfs, rfs = (f"{LSA}/{example}/{package}" for package in LAYERS[example])
    homes = {"ex0": "low1", "ex5": "low2"}
    upper = lab({node: "rfs-vlan" for node in homes.values()}, cfs, rfs)
    for router, node in homes.items():
        if "single" in example:
            upper.merge(
                {
                    "cluster": {"remote-node": [{"name": node}]},
                    "cfs-vlan:devices": {"device": [{"name": router, "lower-node": node}]},
                }
            )
        elif "multi" in example:
            configure(upper, node, f"<devices><device><name>{router}</name></device></devices>")
        else:
            upper.merge({"dispatch-map": [{"router": router, "rfs-node": node}]})
    instance = {"name": "v1", "a-router": "ex0", "z-router": "ex5", "iface": "eth3", "unit": 3, "vid": 77}
    upper.merge({"cfs-vlan": [instance]})
    assert [values(upper, node, ".//vlan/router") for node in homes.values()] == [["ex0"], ["ex5"]]
    lower = lab({"ex0": ROUTER}, rfs)
    lower.merge(upper.sim("low1")["config"])
    unit = "sys/interfaces/interface[name='eth3'][enabled]/unit[name=3][vlan-id=77]/description"
    assert values(lower, "ex0", unit)[0].endswith(": v1")
    upper.cli("config", "delete", "/cfs-vlan")
    assert values(upper, "low1", ".//vlan") == []
