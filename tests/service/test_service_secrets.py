"""Secrets in services' data, and the references that their logic may write."""

import pytest
from services import nano_service, on_router, service_list
from team import Team
from workspace import wait_until


def test_a_secret_is_never_shown(services):
    services.package("s", service_list("s", "leaf password { type string; }"), {'servicepoint="s"': ""})
    shown = [
        services.merge({"s:s": [{"name": "a", "password": "planted"}]}),
        services.json("config", "show", "/s"),
    ]
    assert "planted" not in str(shown) and "secret:" in str(shown[1])


def test_a_secret_that_is_a_key_is_stored_as_a_reference_too(services):
    community = "key name; leaf name { type string; } leaf password { type string; }"
    services.package("snmp", f"container snmp {{ list community {{ {community} }} }}")
    template = """<snmp xmlns="urn:snmp"><community><name>planted-{/name}</name>
        <password>planted</password></community></snmp>"""
    services.package("s", service_list("s", ""), {'servicepoint="s"': template})
    shown = [
        services.merge({"s:s": [{"name": "a"}], "snmp": {"community": [{"name": "planted"}]}}),
        services.json("config", "show", "/snmp"),
    ]
    assert "planted" not in str(shown) and len(shown[1]["snmp:snmp"]["community"]) == 2
    services.cli("config", "delete", "/s")
    services.cli("config", "delete", "/snmp/community[name='planted']")
    assert services.json("config", "show", "/snmp/community") == {}


@pytest.mark.parametrize("body", ["<hostname>{a}:{b}</hostname>", "<vrf><name>{a}:{b}</name></vrf>"])
def test_no_stage_makes_a_reference_from_an_operators_values_whoever_runs_it(services, body):
    states = {"one": """ncs:create { ncs:nano-callback;
        ncs:pre-condition { ncs:monitor "/devices/device[name='pe2']/port"; } }"""}
    leaves = "leaf a { type string; } leaf b { type string; }"
    templates = {'servicepoint="n" state="n:one"': on_router(body)}
    services.package("n", nano_service("n", leaves, states), templates)
    team = Team(services)
    instance = {"name": "x", "a": "secret", "b": "file:interlock.yaml"}
    team.post("/services/merge", team.token("operator", "operator"), {"data": {"n": [instance]}})
    services.run("Network('pe2').set('port', 22)")
    wait_until(lambda: services.statuses() != {"/n:n[name='x']": "waiting"})
    assert "not put one together" in services.json("service", "list")["services"][0]["error"]
    services.cli("service", "re-deploy", "/n", status=3)
    assert services.router() == {}


def test_logic_may_copy_a_reference_or_have_it_whole(services):
    ports = {
        "copied": "{string(/word)}",
        "stored": "secret:store:{/name}",
        "whole": "secret:env:WHOLE",
        "{/clipped}": "{concat('secret', ':env:WHO')}",
    }
    body = "".join(f"<port><name>{n}</name><description>{d}</description></port>" for n, d in ports.items())
    leaves = "leaf word { type string; } leaf clipped { type string; }"
    services.package("s", service_list("s", leaves), {'servicepoint="s"': on_router(body)})
    services.merge({"s": [{"name": "x", "word": "secret:file:key"}]})
    assert [port["description"] for port in services.router()["port"]] == [
        "secret:file:key",
        "secret:store:x",
        "secret:env:WHOLE",
    ]
    services.cli("config", "set", "/s[name='x']/clipped", "c", status=3)
