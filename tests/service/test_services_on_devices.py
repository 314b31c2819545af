"""Services on real NETCONF servers, and on FRR."""

from netconfd import Netconfd
from services import EXAMPLES, on_router, service_list
from vtysh import Router

C1 = "/circuit[name='c1']"


def test_link_migration_makes_before_it_breaks(new_services):
    servers = Netconfd(*[[f"--module={EXAMPLES}/packages/edge-router/src/yang/edge-router.yang"]] * 3)
    try:
        for index in range(3):
            servers.by_hand(
                index,
                "<router xmlns='urn:example:edge-router'>"
                "<port><name>eth0</name><mtu>1400</mtu></port></router>",
            )
        first = [servers.running(index) for index in range(3)]
        services = new_services(
            {f"pe{index + 1}": servers.sshd.settings(index, driver="netconf") for index in range(3)}
        )

        def carriers():
            return [index + 1 for index in range(3) if servers.values(index, "id") == ["17"]]

        north = (EXAMPLES / "circuit-north.json").read_text()
        rehearsed = services.merge(north, "--dry-run")
        assert carriers() == [] and rehearsed["devices"] == services.merge(north)["devices"]
        services.cli("config", "set", f"{C1}/route[name='north']/verified", "true")
        assert carriers() == [1, 2]
        services.cli("config", "replace", EXAMPLES / "circuit-south.json")
        assert services.plan(C1) == {"self": "init", "north": "< init configured", "south": "init configured"}
        assert carriers() == [1, 2, 3]
        services.cli("config", "set", f"{C1}/route[name='south']/verified", "true")
        assert services.plan(C1) == {"self": "init ready", "south": "init configured ready"}
        assert carriers() == [1, 3]
        services.cli("config", "delete", C1)
        assert [servers.running(index) for index in range(3)] == first
    finally:
        servers.close()


def test_frr_is_reached_through_its_template(new_services, tmp_path):
    (tmp_path / "router").mkdir()
    router = Router(tmp_path / "router")
    try:
        services = new_services({"pe1": router.settings(1, platform="frr")})
        services.write(
            "templates/frr.j2",
            """
            {% for port in config.get("edge-router:router", {}).get("port", []) %}
            interface {{ port.name }}
             description {{ port.description }}
            exit
            {% endfor %}
            """,
        )
        services.package(
            "p",
            service_list("p", ""),
            {
                'servicepoint="p"': on_router(
                    "<port><name>tap0</name><description>for-{/name}</description></port>"
                )
            },
        )
        services.merge({"p:p": [{"name": "x"}]})
        assert "description for-x" in router.running()
        services.cli("config", "delete", "/p[name='x']")
        assert "for-x" not in router.running() and "description first" in router.running()
    finally:
        router.close()
