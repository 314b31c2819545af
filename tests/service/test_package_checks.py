"""Mistakes that would otherwise write nothing or lose something, and that loading a package finds."""

import re
import shutil

import pytest
from services import EXAMPLES, on_router, service_list

INPUT = """leaf host { type string; } leaf on { type leafref { path /ncs:devices/ncs:device/ncs:name; } }
    list site { key id; leaf id { type string; } leaf size { type uint16; } }"""
MODULE = "edge-router/src/yang/edge-router.yang"


def load(services, template, status=0):
    templates = {'servicepoint="t"': template}
    return services.package("t", service_list("t", INPUT), templates, status=status).stderr


def in_config(body):
    return f"<devices><device><name>pe1</name><config>{body}</config></device></devices>"


def test_a_path_that_can_select_nothing_is_refused(services):
    for body, message in [
        ("<hostname>{/hots}</hostname>", 'in /hots: /t:t has no node named "hots"'),
        ("<hostname>{site[id = a]/size}</hostname>", '/t:t/site has no node named "a"'),
        ("<?if {not(x:host)}?><?end?>", 'no node named "x:host"'),
        ("<?foreach {site}?><hostname>{host}</hostname><?end?>", '/t:t/site has no node named "host"'),
        ("<port><mtu>{szie}</mtu><name>{site/id}</name></port>", '/t:t/site has no node named "szie"'),
        ("<port><name>{string(site/id)}</name><mtu>{size}</mtu></port>", '/t:t has no node named "size"'),
        ("<?set-root-node {/devices}?><?set A={/host}?>", 'devices has no node named "host"'),
        ("<hostname>{deref(on)/../config/router/name}</hostname>", 'router has no node named "name"'),
        ("<?if-ned-id other?><mode>{$SERVICE/mode}</mode><?end?>", '/t:t has no node named "mode"'),
        ("<hostname>{../../host}</hostname>", "goes above the top"),
        ("<?if {re-match(host, '(')}?><?end?>", "is not a regular expression: "),
        ("<?if-ned-id-match [z-a]?><?end?>", "is not a regular expression: "),
    ]:
        assert re.search(f"t0.xml:3: .*{re.escape(message)}", load(services, "\n" + on_router(body), 2)), body
    assert "regexp" not in "".join(log.read_text() for log in (services.path / ".interlock").glob("*.log"))


def test_a_path_that_forgets_that_a_key_moved_the_context_is_refused_where_it_is_reached(services):
    fault = 't0.xml:2: in host: /t:t/site has no node named "host"; a key has moved the context'
    assert fault in load(services, on_router("<port><name>{site/id}</name><mtu>{host}</mtu></port>"))
    services.merge({"t": [{"name": "x"}]})
    assert fault in services.cli("config", "set", "/t[name='x']/site[id='a']/size", "1", status=2).stderr


def test_a_template_that_python_applies_must_fit_some_service(services):
    python = "import interlock.services"
    services.package("t", service_list("t", INPUT), {"": on_router("<hostname>{host}</hostname>")}, python)
    misspelt = {"": on_router("<hostname>{hots}</hostname>")}
    assert "t0.xml:2: in hots" in services.package("t", service_list("t", INPUT), misspelt, python, 2).stderr


def test_parts_for_models_that_are_not_loaded_are_accepted_and_said_to_be_there(services):
    noted = load(
        services,
        in_config(
            """<router xmlns="urn:example:edge-router"><hostname>{host}</hostname></router>
            <router xmlns="urn:example:edge-routers"><area><id>{site/id}</id><size>{size}</size>
              <via>{deref(/on)/../config/router/area}</via></area></router>
            <?if-ned-id other?><system><domain>{host}</domain></system><?end?>"""
        ),
    )
    assert "namespace urn:example:edge-routers (templates/t0.xml:3)" in noted
    services.merge({"t": [{"name": "x", "host": "h"}]})
    assert services.router() == {"hostname": "h"}


def test_a_namespace_that_leaves_a_device_with_nothing_is_refused(services):
    slip = load(services, in_config('<router xmlns="urn:example:edge-ruoter"/>'), 2)
    assert "t0.xml:2: " in slip and "<router> is in urn:example:edge-router" in slip
    for body, message in [
        ('<router xmlns="urn:router"/>', "t0.xml:2: no package that is loaded has the namespace urn:router"),
        ("<ruoter/>", 't0.xml:2: the device\'s model has no node named "ruoter"'),
    ]:
        load(services, in_config(body))
        assert message in services.merge({"t": [{"name": "x"}]}, status=2)["error"]["message"]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("leaf mtu", "leaf size", 'no node named "mtu"'),
        ("576..9216", "1000..9216", "/edge-router:router/port/mtu"),
        ('list port {\n      key "name"', 'list port {\n      key "description"', "is given twice"),
        ("leaf hostname {", "leaf hostname { config false;", "operational data"),
    ],
)
def test_a_new_model_must_allow_the_stored_trees_and_what_services_cover(services, old, new, message):
    services.cli("package", "unload", "circuit", "vpn", "vrouter")
    ports = [{"name": "e0", "description": "d", "mtu": 600}, {"name": "e1", "description": "d"}]
    first = {"hostname": "h", "port": ports}
    services.configure("pe2", first)
    if "576" in old:
        load(services, on_router("<port><name>e0</name><mtu>2000</mtu></port>", "pe2"))
        services.merge({"t": [{"name": "x"}]})
    shutil.copytree(EXAMPLES / "packages/edge-router", services.path / "edge-router")
    text = (services.path / MODULE).read_text()
    services.write(MODULE, text.replace(old, new))
    refused = services.cli("package", "load", "edge-router", status=2).stderr
    assert "stored configuration of pe2: " in refused and message in refused
    services.write(MODULE, text.replace("leaf hostname", "leaf domain { type string; } leaf hostname"))
    services.cli("package", "load", "edge-router")
    services.configure("pe2", {"domain": "example"})


def test_a_model_stays_loaded_while_a_device_has_a_tree_of_it(services):
    services.cli("package", "unload", "circuit", "vpn", "vrouter")
    services.configure("pe2", {"hostname": "h"})
    assert "stored configuration of pe2" in services.cli("package", "unload", "edge-router", status=2).stderr
