"""The statements of a plan outline and of a behaviour tree that shape how a plan moves."""

import json

from services import component, gate, nano_service, on_router, post_action
from workspace import wait_until

N = "/n:n[name='x']"
X = {"n:n": [{"name": "x"}]}
HOLDING = {"n:n": [{"name": "x", "note": "held", "hold": [None]}]}
RENDERS = "ncs:create { ncs:nano-callback; }"
HOSTNAME = {'servicepoint="n" state="n:one"': on_router("<hostname>{name}</hostname>")}
HELD = f"ncs:delete {{ {gate('$SERVICE[not(hold)]')} }}"
HOLD = "leaf note { type string; } leaf hold { type empty; config false; }"
EACH_PART = f"""ncs:multiplier {{ ncs:foreach part {{ ncs:variable PART {{ ncs:value-expr "."; }}
    {component("$PART")} }} }}"""

# Each action notes its name, waits while there is a file wait-NAME, and fails if there is a file fail-ACTION.
ACTIONS = """
    import os, time
    from interlock.services import action

    def run(call, name):
        with open("log", "a") as log:
            log.write(name + " ")
        while os.path.exists("wait-" + call.input["data"]["name"]):
            time.sleep(0.01)
        assert not os.path.exists("fail-" + name)

    action("start")(lambda call: run(call, "start"))
    action("stop")(lambda call: run(call, "stop"))
    """
ACTING = {"one": f"ncs:create {{ {post_action('start')} }} ncs:delete {{ {post_action('stop')} }}"}


def queue(services):
    return services.json("service", "queue")["actions"]


def test_converge_on_re_deploy_commits_the_intent_before_any_device_is_touched(services):
    services.package(
        "n", nano_service("n", "", {"one": RENDERS}, options="ncs:converge-on-re-deploy;"), HOSTNAME
    )
    rehearsed = services.merge(X, "--dry-run")
    services.cli("sim", "fail", "pe1", "push")
    services.merge(X, status=1)
    assert services.plan(N) == {"self": "", "it": ""} and services.statuses() == {N: "failed"}
    assert services.json("service", "retry")["devices"] == rehearsed["devices"] != {}
    assert services.plan(N) == {"self": "init ready", "it": "init one ready"}


def test_a_deprecated_component_is_replaced_with_no_backtracking(services):
    services.package("n", nano_service("n", HOLD, {"one": RENDERS + HELD}), HOSTNAME)
    services.merge(HOLDING)
    renamed = component("'new'", "ncs:deprecates-component \"'it'\" { ncs:component-type-ref part; }")
    services.package("n", nano_service("n", HOLD, {"one": RENDERS + HELD}, renamed), HOSTNAME)
    assert services.json("service", "re-deploy", N)["devices"] == {}
    assert services.plan(N) == {"self": "init ready", "new": "init one ready"}
    assert services.sim("pe1")["calls"] == ["push"]


def test_trigger_on_delete_waits_for_a_device_to_leave_the_inventory(services):
    gone = gate("/devices/device[name='pe3']", "ncs:trigger-on-delete;")
    services.package("n", nano_service("n", "", {"one": f"{RENDERS} ncs:delete {{ {gone} }}"}), HOSTNAME)
    services.merge(X)
    services.cli("config", "delete", N)
    assert services.plan(N) == {"self": "< init", "it": "< init one"}
    services.run("Network('pe3').remove('pe3')")
    wait_until(lambda: services.statuses() == {})
    assert services.router() == {}


def test_what_a_delete_callback_writes_stays(services):
    services.package(
        "n",
        nano_service("n", "", {"one": RENDERS + "ncs:delete { ncs:nano-callback; }"}),
        HOSTNAME,
        """
        from interlock.services import delete

        @delete("n", "one")
        def leave(service):
            name = f"{service.input['name']}-{service.variables['COMPONENT']}-left"
            service.merge_device("pe1", {"edge-router:router": {"hostname": name}})
        """,
    )
    services.merge(X)
    rehearsed = services.json("config", "delete", "--dry-run", N)
    assert services.json("config", "delete", N)["devices"] == rehearsed["devices"]
    assert services.router() == {"hostname": "x-it-left"} and services.statuses() == {}


def test_a_plan_location_holds_the_plan_of_the_instance_and_of_its_zombie(services):
    def shown():
        entries = services.json("config", "show", "--state", "/plans").get("n:plans", [])
        return {
            entry["id"]: {part["name"]: part["back-track"] for part in entry["plan"]["component"]}
            for entry in entries
        }

    second = f"ncs:create {{ {gate('$PLAN/component[back-track]/state[when]')} }}"
    for config in ("true", "false"):
        body = nano_service(
            "n", HOLD, {"one": RENDERS + HELD, "two": second}, options='ncs:plan-location "/plans";'
        )
        holder = (
            f"list plans {{ config {config}; key id; leaf id {{ type string; }} uses ncs:nano-plan-data; }}"
        )
        services.package("n", body + holder, HOSTNAME)
        services.merge(HOLDING)
        assert shown() == {"x": {"self": False, "it": False}} and services.statuses() == {N: "ready"}
        services.cli("config", "delete", N)
        services.kill_server()
        assert shown() == {"x": {"self": True, "it": True}}
        services.cli("config", "delete", f"{N}/hold")
        assert shown() == services.statuses() == services.router() == {}


def test_a_zombie_lasts_until_its_delete_actions_have_run(services):
    services.package("n", nano_service("n", "", ACTING), python=ACTIONS)
    services.merge(X)
    services.write("fail-stop", "")
    services.cli("config", "delete", N, status=1)
    assert services.json("service", "why", N)["waits"][1]["on"] == "post-action"
    services.merge(X, status=3)
    services.cli("service", "skip", queue(services)[0]["id"])
    assert services.statuses() == {} and queue(services) == []


def test_a_slow_action_holds_up_no_other_instance_and_is_not_retried_once_overtaken(services):
    services.package("n", nano_service("n", "", ACTING), python=ACTIONS)
    waiting = services.write("wait-x", "")
    services.merge({"n:n": [{"name": "x"}, {"name": "y"}]}, "--no-wait")
    wait_until(lambda: services.statuses() == {N: "waiting", "/n:n[name='y']": "ready"})
    services.cli("config", "delete", N)
    services.write("fail-start", "")
    waiting.unlink()
    wait_until(lambda: N not in services.statuses())
    assert queue(services) == [] and (services.path / "log").read_text() == "start start stop "


def test_replacing_an_instance_keeps_the_operational_data_of_entries_that_stay(services):
    ends = "list end { key id; leaf id { type string; } leaf up { type empty; config false; } }"
    waits = f"ncs:create {{ {gate('$SERVICE/end/up')} ncs:nano-callback; }}"
    services.package("n", nano_service("n", ends, {"one": waits}), HOSTNAME)
    instance = {"n:n": [{"name": "x", "end": [{"id": "a"}]}]}
    services.merge(instance)
    services.cli("config", "set", f"{N}/end[id='a']/up")
    assert services.merge(instance, operation="replace")["devices"] == {}
    assert services.router() == {"hostname": "x"}


def test_instances_are_paged_with_the_stuck_ones_first(services):
    states = {"one": HELD, "two": f"ncs:create {{ {gate('$SERVICE[not(late)]')} }}"}
    leaves = HOLD + "leaf late { type empty; } leaf-list part { type string; }"
    services.package("n", nano_service("n", leaves, states, EACH_PART))
    entries = [{"name": name, "hold": [None], "part": ["p"]} for name in "abcde"]
    entries[2]["late"] = [None]
    services.merge({"n:n": entries})
    services.cli("config", "delete", "/n[name='d']/part")
    services.cli("config", "delete", "/n[name='e']")
    assert list(services.statuses().values()) == ["zombie", "back-tracking", "waiting", "ready", "ready"]
    page = json.loads(services.get("/services/instances?offset=2&limit=2"))
    assert [row["path"][-3] for row in page["services"]] == ["c", "a"]
    assert (page["total"], page["counts"]["ready"]) == (5, 2)
    assert json.loads(services.get("/services/instances?status=ready&match=%27b%27"))["total"] == 1
