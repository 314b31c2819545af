"""What fires kickers, and what they can run."""

from netconfd import Netconfd, pump
from services import service_list
from workspace import wait_until

LOGGER = """
    import json
    from interlock.services import action

    @action("log")
    def log(call):
        with open("log", "a") as file:
            print(call.input["kicker-id"], json.dumps(call.input.get("notification")), file=file)
    """


def kicker(name, node=".", action="log", **leaves):
    leaves = {leaf.replace("_", "-"): value for leaf, value in leaves.items()}
    return {"id": name, "kick-node": node, "action-name": action, **leaves}


def logged(services):
    log = services.path / "log"
    return log.read_text().splitlines() if log.exists() else []


def test_among_many_kickers_only_those_whose_monitor_changed_run_their_device_function(services):
    services.package("d", "list d { key name; leaf name { type string; } leaf on { type string; } }")
    device = "/devices/device[name = current()/on]"
    kickers = [kicker(f"k{n}", device, "drain", monitor=f"/d[name='{n}']") for n in range(50)]
    kickers.append(kicker("any", device, "ping-test", monitor="/d", trigger_expr="on = 'pe3'"))
    services.merge({"kickers": {"data-kicker": kickers}})
    services.merge({"d": [{"name": "7", "on": "pe2"}, {"name": "other", "on": "pe1"}]})
    services.cli("config", "delete", "/kickers/data-kicker[id='k8']")
    services.merge({"d": [{"name": "8", "on": "pe3"}]})
    assert [services.sim(f"pe{n}")["calls"] for n in "123"] == [[], ["drain"], ["ping_test"]]
    services.cli("sim", "fail", "pe1", "drain")
    services.cli("config", "set", "/d[name='9']/on", "pe1", status=1)
    assert not services.sim("pe1")["drained"]
    services.cli("service", "retry")
    assert services.attributes()["pe1"]["drained"]


def test_notification_kickers_run_by_priority(services):
    services.package("l", service_list("l", ""), python=LOGGER)
    kickers = [
        kicker(name, selector_expr="true()", priority=rank, serializer=1)
        for name, rank in zip("abc", (9, 20, 1))
    ]
    services.merge({"kickers": {"notification-kicker": kickers}})
    services.cli("service", "notify", "pe1", "event")
    assert [line[0] for line in logged(services)] == ["c", "a", "b"]


def test_a_subscription_brings_a_netconf_devices_notifications_also_after_a_restart(new_services):
    servers = Netconfd([])
    try:
        services = new_services({"pe1": servers.sshd.settings(0, driver="netconf"), "pe2": {"driver": "sim"}})
        services.package("l", service_list("l", ""), python=LOGGER)
        selector = (
            "$SUBSCRIPTION_NAME = 's' and $NOTIFICATION_NAME = 'netconf-config-change' and edit/operation"
        )
        services.merge(
            {
                "kickers": {
                    "notification-kicker": [kicker("k", selector_expr=selector)],
                    "subscription": [{"name": "s", "device": ["pe1", "pe2"]}],
                }
            }
        )

        def states():
            [subscription] = services.json("config", "show", "--state", "/kickers/subscription").popitem()[1]
            return [session["state"] for session in subscription.get("session", [])]

        wait_until(lambda: states() == ["listening", "down"])
        servers.by_hand(0, pump("<speed>1</speed>"))
        assert "pump" in wait_until(lambda: logged(services))[0]
        services.cli("config", "delete", "/kickers/subscription[name='s']/session")
        services.cli("stop")
        wait_until(lambda: states() == ["listening", "down"])
        servers.by_hand(0, pump("<speed>2</speed>"))
        wait_until(lambda: len(logged(services)) == 2)
        services.cli("config", "delete", "/kickers/subscription[name='s']/device[.='pe1']")
        wait_until(lambda: states() == ["down"])
    finally:
        servers.close()
