"""What keeps a service's output its own, as it changes and as others work beside it."""

from services import on_router, service_list

T = "/t[name='x']"
TREE = "/devices/device[name='pe1']/config"


def load(services, template, leaves="", **more):
    return services.package("t", service_list("t", leaves), {'servicepoint="t"': on_router(template)}, **more)


def test_an_update_orders_entries_as_a_new_instance_would_and_nobody_else_moves_them(services):
    template = '<name-server foreach="{v}" when="{. != 0}" insert="before" value="deny">{.}</name-server>'
    load(services, template, "leaf-list v { type string; ordered-by user; }")
    services.configure("pe1", {"name-server": ["allow", "deny"]})
    for values in ("ac", "abc", "cb0a"):
        services.merge({"t": [{"name": "x", "v": list(values)}]}, operation="replace")
        assert services.router()["name-server"] == ["allow", *values.replace("0", ""), "deny"]
    script = "Network('pe1').config.set('/edge-router:router', {{'name-server': {!r}}})"
    services.run(script.format(["allow", "c", "b", "deny", "a"]), status=3)
    services.merge(on_router('<name-server insert="last">a</name-server>'), status=3)
    services.run(script.format(["allow", "more", "c", "b", "a", "deny"]))


def test_replacing_a_tree_with_itself_adopts_nothing(services):
    first = {"name-server": ["a", "b"], "port": [{"name": "e0", "mtu": 600}]}
    services.configure("pe1", first)
    ports = "<port><name>e0</name><mtu>700</mtu></port><port><name>e1</name><mtu>700</mtu></port>"
    load(services, ports + '<name-server insert="after" value="a">s</name-server>')
    services.merge({"t": [{"name": "x"}]})
    same = {"devices": {"device": [{"name": "pe1", "config": services.json("config", "show", TREE)}]}}
    assert services.merge(same, operation="replace")["devices"] == {}
    services.cli("config", "delete", T)
    assert services.router() == first


def test_a_script_cannot_delete_what_a_service_refers_to(services):
    load(services, "<port><name>e0</name><vlan><id>1</id><vrf>red</vrf></vlan></port>")
    assert "with the output of /t:t" in services.merge({"t": [{"name": "x"}]}, status=2)["error"]["message"]
    services.configure("pe1", {"vrf": [{"name": "red"}]})
    services.merge({"t": [{"name": "x"}]})
    refused = services.run("Network('pe1').config.delete('/edge-router:router/vrf')", status=3)
    assert "refers to" in refused["failure"]["message"]


def test_an_entry_that_a_service_created_can_be_added_to(services):
    load(services, '<port tags="create"><name>e0</name></port>')
    services.merge({"t": [{"name": "x"}]})
    services.configure("pe1", {"port": [{"name": "e0", "mtu": 600}]})
    services.cli("service", "check-sync", T)
    assert "exists already" in services.merge({"t": [{"name": "y"}]}, status=2)["error"]["message"]


def test_an_allocation_outlasts_its_place_in_the_pool(services):
    load(services, "<hostname>{allocate-id('p', 'n')}</hostname>")
    pool = {"id-pool": [{"name": "p", "range": {"start": 1, "end": 20}}]}
    services.merge({"resource-pools": pool, "t": [{"name": "x"}]})
    services.cli("config", "set", "/resource-pools/id-pool[name='p']/range/start", "10")
    services.cli("service", "check-sync", T)


def test_mistakes_that_would_do_harm_later_are_refused_at_once(services):
    assert (
        "t0.xml:2: <port> takes no attribute tag" in load(services, '<port tag="delete"/>', status=2).stderr
    )
    load(services, "<hostname>h</hostname>")
    services.merge({"t": [{"name": "x"}]})
    (services.path / "t/templates/t0.xml").unlink()
    plain = "list t { key name; leaf name { type string; } }"
    assert "no longer be a service" in services.package("t", plain, status=2).stderr
    kicker = {"id": "k", "monitor": "/t", "trigger-expr": "$nope", "kick-node": ".", "action-name": "touch"}
    assert "$nope" in services.merge({"kickers": {"data-kicker": [kicker]}}, status=2)["error"]["message"]
