"""Update and delete, as they are derived from create."""

import pytest
from interlock.errors import BadInput
from services import EXAMPLES, on_router, service_list
from workspace import wait_until

MTU = "/devices/device[name='pe1']/config/router/port[name='eth0']/mtu"


@pytest.fixture
def ports(services):
    services.package(
        "port",
        service_list("port", "leaf mtu { type uint16; } leaf drop { type string; }"),
        {
            'servicepoint="port"': on_router(
                "<port><name>eth0</name><mtu>{/mtu}</mtu></port>"
                '<port tags="delete"><name>{/drop}</name></port>'
            )
        },
    )
    return services


def port(name, **leaves):
    return {"port:port": [{"name": name, **leaves}]}


def test_shared_nodes_stay_until_the_last_owner_goes_and_then_get_their_original_value(ports):
    first = {"port": [{"name": "eth0", "mtu": 1500}]}
    ports.configure("pe1", first)
    ports.merge(port("a", mtu=9000))
    assert ports.merge(port("b", mtu=9000))["devices"] == {}
    assert ports.json("config", "blame", MTU)["nodes"][0] | {"path": ""} == {
        "path": "",
        "value": 9000,
        "original": 1500,
        "unowned": True,
        "removed_by": [],
        "owners": ["/port:port[name='a']", "/port:port[name='b']"],
    }
    assert ports.json("service", "get-modifications", "/port[name='b']")["devices"]["pe1"] == [
        {"op": "change", "path": "/edge-router:router/port[name='eth0']/mtu", "from": 1500, "to": 9000}
    ]
    ports.merge({"port:port": [{"name": "a", "mtu": 4000}, {"name": "b", "mtu": 4000}]})
    ports.kill_server()
    assert ports.json("config", "delete", "/port[name='a']")["devices"] == {}
    ports.cli("config", "delete", "/port[name='b']")
    assert ports.router() == first


def test_two_values_for_one_leaf_are_refused_naming_both_owners(ports):
    ports.merge(port("a", mtu=9000))
    message = ports.merge(port("b", mtu=1400), status=3)["error"]["message"]
    assert all(part in message for part in ("[name='a']", "[name='b']", "9000", "1400", "/mtu"))
    ports.configure("pe1", {"port": [{"name": "eth0", "mtu": 600}]}, status=3)
    ports.cli("config", "delete", MTU, status=3)
    assert list(ports.statuses()) == ["/port:port[name='a']"]


def test_deletes_are_counted(ports):
    ports.configure("pe1", {"port": [{"name": "old", "mtu": 600}]})
    ports.merge({"port:port": [{"name": name, "drop": "old"} for name in "ab"]})
    ports.cli("config", "delete", "/port[name='a']")
    assert ports.router() == {"port": [{"name": "eth0"}]}
    ports.cli("config", "delete", "/port[name='b']")
    assert ports.router() == {"port": [{"name": "old", "mtu": 600}]}


def test_reconcile_hands_configuration_over_and_keeps_what_is_foreign(ports):
    ports.configure("pe1", {"port": [{"name": "eth0", "mtu": 1500, "description": "mine"}]})
    ports.merge(port("a", mtu=1500))
    ports.cli("service", "re-deploy", "--reconcile", "/port[name='a']")
    ports.cli("service", "un-deploy", "/port[name='a']")
    assert ports.router() == {"port": [{"name": "eth0", "description": "mine"}]}
    ports.cli("service", "re-deploy", "--discard", "/port[name='a']")
    assert ports.router() == {"port": [{"name": "eth0", "mtu": 1500}]}
    ports.cli("config", "delete", "/port")
    assert ports.router() == {}


def test_a_dry_run_equals_the_commit_and_touches_nothing(services):
    vpn = (EXAMPLES / "vpn.json").read_text()
    rehearsed = services.merge(vpn, "--dry-run")
    assert services.sim("pe1")["calls"] == [] and services.statuses() == {}
    committed = services.merge(vpn)
    assert rehearsed["devices"]["pe2"] and all(
        rehearsed[part] == committed[part] for part in ("devices", "data")
    )


def test_a_misspelt_field_is_refused(ports):
    with pytest.raises(BadInput, match="dryrun"):
        ports.call("merge", data=port("a"), dryrun=True)
    assert ports.statuses() == {}


def test_a_stage_that_a_device_refuses_is_undone(services):
    services.cli("sim", "fail", "pe2", "push")
    services.merge((EXAMPLES / "vpn.json").read_text(), status=1)
    assert services.router("pe1") == services.router("pe2") == services.statuses() == {}
    assert services.tasks_in("held") == []


def test_allocations_are_stable_and_freed_with_the_service(services):
    def vpn(name, port):
        return {"vpn:vpn": [{"name": name, "site": [{"name": "a", "device": "pe3", "port": port}]}]}

    def vlans():
        return {
            vlan["vrf"]: (vlan["id"], vlan["subnet"])
            for port in services.router("pe3")["port"]
            for vlan in port["vlan"]
        }

    services.merge((EXAMPLES / "vpn.json").read_text())
    services.merge(vpn("blue", "eth1"))
    services.cli("config", "delete", "/vpn[name='red']")
    services.merge(vpn("blue", "eth2"))
    services.merge(vpn("green", "eth1"))
    assert vlans() == {"blue": (101, "10.8.0.8/30"), "green": (100, "10.8.0.0/30")}
    services.cli("config", "set", "/resource-pools/id-pool[name='vlans']/range/end", "101")
    assert "no free number" in services.merge(vpn("grey", "eth3"), status=3)["error"]["message"]


def test_stacked_services_own_their_children(ports):
    ports.package(
        "site",
        service_list("site", "leaf mtu { type uint16; }"),
        {'servicepoint="site"': '<port xmlns="urn:port"><name>shared</name><mtu>{/mtu}</mtu></port>'},
    )
    ports.merge({"site:site": [{"name": name, "mtu": 2000} for name in "xy"]})
    ports.cli("config", "delete", "/port[name='shared']", status=3)
    ports.cli("config", "delete", "/site[name='x']")
    ports.cli("config", "set", "/site[name='y']/mtu", "3000")
    ports.cli("service", "check-sync", "/site[name='y']")
    assert ports.router() == {"port": [{"name": "eth0", "mtu": 3000}]}
    ports.cli("config", "delete", "/site[name='y']")
    assert ports.router() == ports.statuses() == {}


def test_python_logic_with_opaque_data_and_modification_callbacks(services):
    services.package(
        "py",
        service_list("py", "leaf mtu { type uint16; default 1500; }"),
        {
            "": on_router("<port><name>{$FIRST}</name><mtu>{$MTU}</mtu></port>"),
            'servicepoint="py" cbtype="post-modification"': on_router("<hostname>{$OPERATION}</hostname>"),
        },
        """
        from interlock.services import create, pre_modification

        @pre_modification("py")
        def remember(service):
            service.opaque.setdefault("FIRST", f"was{service.input['mtu']}")

        @create("py")
        def build(service):
            service.apply_template("py0", MTU=service.input["mtu"] + 9000 // (9000 - service.xpath("mtu")[0]))
        """,
    )
    services.merge({"py:py": [{"name": "a"}]})
    services.cli("config", "set", "/py[name='a']/mtu", "2000")
    assert services.router() == {"hostname": "update", "port": [{"name": "was1500", "mtu": 2001}]}
    assert (
        "py.py:9: ZeroDivisionError"
        in services.cli("config", "set", "/py[name='a']/mtu", "9000", status=2).stderr
    )
    services.cli("config", "delete", "/py[name='a']")
    assert services.router() == {"hostname": "delete"}


def test_a_script_cannot_overwrite_what_a_service_owns(ports):
    ports.merge(port("a", mtu=9000))
    change = """
        net = Network("pe1")
        net.config.set("/edge-router:router/port[name='eth0']/{}", {!r})
        net.apply(f_push)
        """
    assert "/port:port[name='a']" in ports.run(change.format("mtu", 1400), status=3)["failure"]["message"]
    ports.run("Network('pe1').set('device_type', 'other')", status=3)
    ports.run(change.format("description", "by script"))
    ports.cli("config", "delete", "/port[name='a']")
    assert ports.router() == {"port": [{"name": "eth0", "description": "by script"}]}


def test_a_scripts_unpushed_edits_are_listed_by_the_stage_that_pushes_them(ports):
    edit = "net = Network('pe1'); net.config.set('/edge-router:router/{}', 'by script')"
    ports.run(edit.format("hostname") + "; net.apply(f_push)")
    ports.run(edit.format('port[name="e1"]/description'))
    ports.run(edit.format('port[name="e2"]/description'))
    rehearsed = ports.merge(port("a", mtu=9000), "--dry-run")["devices"]
    carried = [change["path"].partition("/port")[2] for change in rehearsed["pe1"] if change.get("unpushed")]
    assert carried == ["[name='e1']", "[name='e1']/description", "[name='e2']", "[name='e2']/description"]
    assert len(rehearsed["pe1"]) == 6 and ports.merge(port("a", mtu=9000))["devices"] == rehearsed
    assert len(ports.router()["port"]) == 3
    assert "unpushed" not in str(ports.merge(port("a", mtu=4000)))


def test_blame_of_a_list_shows_its_entries_alone(ports):
    ports.merge(port("a", mtu=9000))
    nodes = ports.json("config", "blame", "/port")["nodes"]
    assert [node["path"] for node in nodes] == ["/port:port[name='a']", "/port:port[name='a']/mtu"]


def test_a_stage_waits_for_a_script_and_is_computed_again(ports):
    holder = ports.start(
        "run",
        ports.script(
            """
        import os, time
        net = Network("pe1")
        net.config.set("/edge-router:router/port[name='eth0']/mtu", 700)
        open("holding", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.02)
        net.apply(f_push)
        """
        ),
    )
    wait_until((ports.path / "holding").exists)
    ports.configure("pe2", {"hostname": "elsewhere"})
    ports.merge(port("a", mtu=9000), "--lock-timeout", "0.05", status=3)
    stage = ports.start("config", "merge", "change.txt")
    wait_until(lambda: ports.tasks_in("waiting"))
    ports.write("go", "")
    ports.finish(holder)
    assert "700 -> 9000" in ports.finish(stage).stdout


def test_concurrent_commands_all_take_effect(services):
    services.merge((EXAMPLES / "vpn.json").read_text())
    files = [
        services.write(
            f"{n}.json",
            '{"vpn:vpn": [{"name": "v%d", "site": [{"name": "a", "device": "pe%d", "port": "p"}]}]}'
            % (n, 1 + n % 3),
        )
        for n in range(9)
    ]
    for command in [services.start("config", "merge", file) for file in files]:
        services.finish(command)
    ids = [
        vlan["id"]
        for n in "123"
        for port in services.router(f"pe{n}")["port"]
        if port["name"] == "p"
        for vlan in port["vlan"]
    ]
    assert sorted(ids) == list(range(101, 110))
    services.cli("service", "check-sync", "/")
