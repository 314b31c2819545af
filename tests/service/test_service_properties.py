"""Random creates, updates and deletes of whole services, through the server and onto devices."""

import ipaddress
import os
import random

import pytest
from interlock import errors
from services import component, gate, nano_service, on_router, service_list

ROUNDS = int(os.environ.get("INTERLOCK_SERVICE_ROUNDS", "5"))
DEVICES = ["pe1", "pe2"]
PORTS = ["e0", "e1", "e2"]

EDGE = """leaf device { type string; } leaf port { type string; } leaf mtu { type uint16; }
    leaf drop { type string; } leaf own { type string; } leaf-list top { type string; ordered-by user; }
    leaf-list tail { type string; } leaf mute { type string; } leaf vlan { type empty; }"""
EDGE_TEMPLATE = on_router(
    """<port><name>{string(/port)}</name><mtu>{/mtu}</mtu>
         <?if {/vlan}?><vlan><id>{allocate-id('vlans', 'v')}</id></vlan><?end?></port>
       <port tags="delete"><name>{/drop}</name></port>
       <port tags="replace"><name>{/own}</name><description>taken</description></port>
       <name-server insert="first">{/top}</name-server><name-server>{/tail}</name-server>
       <name-server tags="delete">{/mute}</name-server>""",
    "{/device}",
)
SITE_TEMPLATE = """<?foreach {device}?><edge xmlns="urn:edge"><name>of-{.}</name><device>{current()}</device>
    <port>e1</port><mtu>{/mtu}</mtu><vlan/></edge><?end?>"""
PARTS = f"""ncs:multiplier {{ ncs:foreach part {{ ncs:variable PART {{ ncs:value-expr "."; }}
    {component("$PART")} }} }}"""
STATES = {
    "one": "ncs:create { ncs:nano-callback; ncs:force-commit; }",
    "two": f"ncs:create {{ ncs:nano-callback; {gate('$SERVICE/open')} }}",
}
STAGED_TEMPLATES = {
    'servicepoint="n" state="n:one"': on_router("<vrf><name>{$PART}</name></vrf>"),
    'servicepoint="n" state="n:two"': on_router(
        "<vrf><name>{$PART}</name><route-target>t</route-target></vrf>"
    )
    + on_router("<hostname>staged</hostname>", "pe2"),
}


def some(rng, values):
    return rng.sample(values, rng.randint(1, 2))


def random_instance(rng, kind):
    if kind == "site":
        leaves = {"device": some(rng, DEVICES), "mtu": rng.choice([1500, 9000])}
    elif kind == "n":
        leaves = {"part": some(rng, ["red", "blue", "old"]), "open": [None]}
    else:
        leaves = {
            "mtu": rng.choice([1500, 9000]),
            "drop": rng.choice(PORTS),
            "own": rng.choice(PORTS),
            "vlan": [None],
        }
        leaves |= {"top": some(rng, list("axyz")), "tail": some(rng, list("bxw")), "mute": rng.choice("abc")}
    leaves = {
        name: value for name, value in leaves.items() if rng.random() < (0.4 if kind == "edge" else 0.8)
    }
    if kind == "edge":
        leaves |= {"device": rng.choice(DEVICES), "port": rng.choice(PORTS)}
    return {"name": rng.choice("abc"), **leaves}


def random_router(rng):
    return {
        "hostname": "first",
        "name-server": rng.sample("abc", 3),
        "port": [{"name": name, "mtu": 600, "description": "by hand"} for name in some(rng, PORTS)],
        "vrf": [{"name": "old", "route-target": "kept"}],
    }


def test_removing_every_service_restores_the_first_configuration_and_a_re_deploy_changes_nothing(services):
    services.package("edge", service_list("edge", EDGE), {'servicepoint="edge"': EDGE_TEMPLATE})
    site = service_list("site", "leaf-list device { type string; } leaf mtu { type uint16; }")
    services.package("site", site, {'servicepoint="site"': SITE_TEMPLATE})
    staged = nano_service("n", "leaf-list part { type string; } leaf open { type empty; }", STATES, PARTS)
    services.package("n", staged, STAGED_TEMPLATES)
    services.merge({"resource-pools": {"id-pool": [{"name": "vlans", "range": {"start": 1, "end": 99}}]}})
    committed = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        trees = [{"name": name, "config": {"router": random_router(rng)}} for name in DEVICES]
        services.call("replace", data={"devices": {"device": trees}})
        first = services.get("/services/data"), [services.router(name) for name in DEVICES]
        live = set()
        for step in range(40):
            before = services.get("/services/data")
            kind = rng.choice(["edge", "edge", "site", "n"])
            instance = random_instance(rng, kind)
            path = f"/{kind}[name='{instance['name']}']"
            operation = rng.choice(["merge", "replace", "replace"] + ["delete"] * 2 * (path in live))
            fields = {"path": path} if operation == "delete" else {"data": {kind: [instance]}}
            try:
                rehearsed = services.call(operation, dry_run=True, **fields)
            except errors.Refused:
                with pytest.raises(errors.Refused):
                    services.call(operation, **fields)
                assert services.get("/services/data") == before
                continue
            answer = services.call(operation, **fields)
            assert "failure" not in answer and answer["devices"] == rehearsed["devices"], (seed, step)
            (live.discard if operation == "delete" else live.add)(path)
            committed += 1
            if rng.random() < 0.1:
                services.kill_server()
            again = services.call("re-deploy", path=rng.choice(["/", *sorted(live)]), deep=True)
            assert again["devices"] == {} and again["data"] == [], (seed, step)
        for path in rng.sample(sorted(live), len(live)):
            services.call("delete", path=path)
        assert (services.get("/services/data"), [services.router(name) for name in DEVICES]) == first, seed
        assert services.statuses() == {}
    assert committed > 20 * ROUNDS


@pytest.mark.parametrize(
    "pool, excluded", [("10.0.0.0/22", "10.0.0.16/29"), ("2001:db8::/54", "2001:db8:0:10::/61")]
)
def test_a_pool_gives_the_lowest_free_prefix(services, pool, excluded):
    template = on_router(
        "<vrf><name>{/name}</name><route-target>{allocate-prefix('p', 'n', /length)}</route-target></vrf>"
    )
    services.package("a", service_list("a", "leaf length { type uint8; }"), {'servicepoint="a"': template})
    services.merge(
        {"resource-pools": {"prefix-pool": [{"name": "p", "prefix": [pool], "exclude": [excluded]}]}}
    )
    whole = ipaddress.ip_network(pool)
    held = {"": ipaddress.ip_network(excluded)}
    rng = random.Random(1)
    for step in range(110):
        if step > 40 and rng.random() < 0.4:
            name = rng.choice(sorted(held)[1:])
            services.call("delete", path=f"/a[name='{name}']")
            del held[name]
            continue
        length = whole.prefixlen + rng.randint(7, 10)
        answer = services.call("merge", data={"a": [{"name": f"s{step}", "length": length}]})
        free = (net for net in whole.subnets(new_prefix=length) if not any(map(net.overlaps, held.values())))
        held[f"s{step}"] = next(free)
        assert answer["devices"]["pe1"][-1]["to"] == str(held[f"s{step}"])


def test_entries_keep_their_side_of_an_anchor_however_many_come_between(services):
    template = on_router('<name-server insert="before" value="deny">{/name}</name-server>')
    services.package("r", service_list("r", ""), {'servicepoint="r"': template})
    services.configure("pe1", {"name-server": ["allow", "deny"]})
    names = [f"r{number:03}" for number in range(120)]
    answer = services.merge({"r": [{"name": name} for name in names]})
    assert services.router()["name-server"] == ["allow", *names, "deny"]
    assert {change["op"] for change in answer["devices"]["pe1"]} == {"add"}
    services.cli("service", "check-sync", "/")
    services.cli("config", "delete", "/r")
    assert services.router()["name-server"] == ["allow", "deny"]
