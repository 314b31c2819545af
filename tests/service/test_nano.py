"""Plans, state by state: backtracking for each of its three causes, zombies, post-actions and kickers."""

import shlex

import pytest
from services import EXAMPLES, nano_service, on_router, post_action, service_list
from workspace import wait_until

N = "/n:n[name='x']"
R1 = "/vrouter[name='r1']"

# Each part is a component. It reaches `two` once it is `up`, and leaves `one` unless there is a `hold`.
STAGED = (
    service_list(
        "n",
        """
    uses ncs:nano-plan-data;
    leaf-list part { type string; }
    leaf-list up { type string; config false; }
    leaf hold { type empty; config false; }
    """,
    )
    + """
    identity part { base ncs:plan-component-type; }
    identity one { base ncs:plan-state; }
    identity two { base ncs:plan-state; }
    ncs:plan-outline p {
      ncs:component-type "ncs:self" { ncs:state "ncs:init"; ncs:state "ncs:ready"; }
      ncs:component-type "n:part" {
        ncs:state "ncs:init";
        ncs:state "n:one" {
          ncs:create { ncs:nano-callback; ncs:force-commit; }
          ncs:delete { ncs:pre-condition { ncs:monitor "$SERVICE" { ncs:trigger-expr "not(hold)"; } } }
        }
        ncs:state "n:two" {
          ncs:create { ncs:nano-callback; ncs:pre-condition { ncs:monitor "$SERVICE/up[. = $PART]"; } }
        }
        ncs:state "ncs:ready";
      }
    }
    ncs:service-behavior-tree n {
      ncs:plan-outline-ref p;
      ncs:selector {
        ncs:create-component "'self'" { ncs:component-type-ref "ncs:self"; }
        ncs:multiplier {
          ncs:foreach "part" { ncs:variable PART { ncs:value-expr "."; } }
          ncs:create-component "$PART" { ncs:component-type-ref "n:part"; }
        }
      }
    }"""
)


@pytest.fixture
def staged(services):
    services.package(
        "n",
        STAGED,
        {
            f'servicepoint="n" componenttype="n:part" state="n:{state}"': on_router(
                f"<port><name>{{$PART}}</name><description>{state}</description></port>"
            )
            for state in ("one", "two")
        },
    )
    services.merge({"n:n": [{"name": "x", "part": ["A", "B"], "up": ["A"]}]})
    assert services.plan(N) == {"self": "init", "A": "init one two ready", "B": "init one"}
    return services


def ports(services):
    return {port["name"]: port.get("description") for port in services.router().get("port", [])}


def test_a_removed_component_backtracks_while_others_go_forward(staged):
    staged.cli("config", "set", f"{N}/hold")
    staged.cli("config", "delete", f"{N}/part[.='A']")
    assert staged.plan(N) == {"self": "init", "A": "< init one", "B": "init one"}
    staged.cli("config", "set", f"{N}/up", "B")
    assert staged.plan(N) == {"self": "init", "A": "< init one", "B": "init one two ready"}
    assert ports(staged) == {"A": "one", "B": "two"}
    staged.cli("config", "delete", f"{N}/hold")
    assert staged.plan(N) == {"self": "init ready", "B": "init one two ready"}
    assert ports(staged) == {"B": "two"}


def test_a_pre_condition_that_turns_false_is_noticed_at_once(staged):
    staged.kill_server()
    staged.cli("config", "delete", f"{N}/up[.='A']")
    assert staged.plan(N)["A"] == "init one" and ports(staged) == {"A": "one", "B": "one"}
    wait = staged.json("service", "why", N)["waits"][1]
    assert (wait["component"], wait["state"], wait["conditions"][0]["monitor"]) == (
        "A",
        "two",
        "$SERVICE/up[. = $PART]",
    )
    staged.run(
        f"from interlock.services import Data\nNetwork('pe1').set('note', 1)\nData().set({N + '/up'!r}, 'A')"
    )
    wait_until(lambda: staged.plan(N)["A"] == "init one two ready")


def test_a_deleted_service_is_a_zombie_until_its_plan_is_undone(staged):
    staged.cli("config", "set", f"{N}/hold")
    staged.cli("config", "delete", N)
    assert staged.plan(N) == {"self": "< init", "A": "< init one", "B": "< init one"}
    assert staged.json("config", "show", "/n") == {} and ports(staged) == {"A": "one", "B": "one"}
    assert "zombie" in staged.merge({"n:n": [{"name": "x"}]}, status=3)["error"]["message"]
    staged.cli("service", "resurrect", N)
    assert staged.plan(N) == {"self": "init", "A": "init one two ready", "B": "init one"}
    staged.cli("config", "delete", N)
    for option, message in ("--component", "no component C, only A, B, self"), ("--to", "no state C"):
        assert message in staged.cli("service", "force-back-track", N, option, "C", status=2).stderr
    staged.cli("service", "force-back-track", N, "--component", "A")
    assert staged.plan(N) == {"self": "< init", "B": "< init one"}
    staged.cli("config", "delete", f"{N}/hold")
    assert staged.statuses() == ports(staged) == {}
    staged.merge({"n:n": [{"name": "x"}]})


def test_a_later_stage_that_fails_is_shown_and_can_be_retried(staged):
    staged.cli("sim", "fail", "pe1", "push")
    assert "is committed, but" in staged.cli("config", "set", f"{N}/up", "B", status=1).stderr
    assert staged.statuses() == {N: "failed"} and ports(staged)["B"] == "one"
    staged.cli("service", "retry")
    assert staged.statuses() == {N: "ready"} and ports(staged)["B"] == "two"


def test_post_actions_are_queued_retried_and_not_run_in_a_dry_run(services):
    vrouter = (EXAMPLES / "vrouter.json").read_text()
    assert len(services.merge(vrouter, "--dry-run")["actions"]) == 1
    obstacle = services.write("machines", "a file where the folder should be")
    services.merge(vrouter, status=1)
    services.cli("config", "set", f"{R1}/booted", "true")
    assert services.plan(R1)["machine"] == "init started"
    [action] = services.json("service", "queue")["actions"]
    assert action["status"] == "failed" and "FileExistsError" in action["error"]
    obstacle.unlink()
    services.cli("service", "retry", action["id"])
    assert (services.path / "machines/r1").read_text() == action["id"]
    assert services.plan(R1) == {"self": "init ready", "machine": "init started attached ready"}
    services.cli("config", "delete", R1)
    assert list(obstacle.iterdir()) == [] and services.statuses() == services.router() == {}


def test_an_action_that_a_crash_cuts_short_runs_again_with_the_same_id(services):
    source = """
        import os
        from interlock.services import action

        @action("start")
        def start(call):
            first = not os.path.exists("log")
            with open("log", "a") as log:
                print(call.id, file=log)
            if first:
                os.kill(os.getppid(), 9)
                os._exit(1)
        """
    states = {"one": f"ncs:create {{ {post_action('start')} }}"}
    services.package("n", nano_service("n", "", states), python=source)
    services.write("x.json", '{"n:n": [{"name": "x"}]}')
    assert services.cli("config", "merge", "x.json", status=None).returncode != 0
    wait_until(lambda: services.statuses() == {N: "ready"})
    first, second = (services.path / "log").read_text().split()
    assert first == second


def test_kickers_drive_a_classic_service_that_writes_its_own_plan(services):
    services.package(
        "c",
        service_list("c", "uses ncs:plan-data; leaf host { type string; config false; }"),
        {
            'servicepoint="c"': on_router("<hostname>{/host}</hostname>")
            + """
        <c xmlns="urn:c" xmlns:ncs="http://tail-f.com/ns/ncs"><name>{name}</name>
        <plan><component><name>self</name>
          <?if {host}?><state><name>ncs:ready</name><status>reached</status></state><?end?>
        </component></plan></c>"""
        },
        """
        from interlock.services import action

        @action("log")
        def log(call):
            open("log", "a").write(f"{call.input['notification']['port']} of {call.path}")
        """,
    )
    services.merge(
        {
            "c:c": [{"name": "x"}],
            "tailf-kicker:kickers": {
                "data-kicker": [
                    {
                        "id": "k",
                        "monitor": "/c:c",
                        "trigger-expr": "host",
                        "kick-node": ".",
                        "action-name": "reactive-re-deploy",
                    }
                ],
                "notification-kicker": [
                    {
                        "id": "k",
                        "selector-expr": "$NOTIFICATION_NAME = 'link' and state = 'down'",
                        "kick-node": ".",
                        "action-name": "log",
                    }
                ],
            },
        }
    )
    assert services.plan("/c[name='x']") == {"self": ""}
    services.cli("config", "set", "/c[name='x']/host", "found")
    assert services.plan("/c[name='x']") == {"self": "ready"} and services.router() == {"hostname": "found"}
    for state in ("up", "down"):
        services.cli(
            "service",
            "notify",
            "pe2",
            "link",
            services.write("event", f'{{"port": "e1", "state": "{state}"}}'),
        )
    assert (services.path / "log").read_text() == "e1 of /tailf-ncs:devices/device[name='pe2']"
    services.cli("config", "delete", "/c[name='x']")
    assert services.router() == {}


def test_the_examples_run_as_their_readme_says(workspace):
    for line in (EXAMPLES / "README.md").read_text().splitlines():
        if line.startswith("interlock ") and " init " not in line:
            words = shlex.split(line, comments=True)[1:]
            workspace.cli(
                *(
                    EXAMPLES / word if word[0] != "/" and (EXAMPLES / word).exists() else word
                    for word in words
                )
            )
    assert [service["status"] for service in workspace.json("service", "list")["services"]] == ["ready"]
    assert "digraph" in workspace.cli("service", "plan", "--dot", "/circuit[name='c1']").stdout
    assert (
        workspace.json("config", "xpath", "$SERVICE/vlan + 1", "--at", "/circuit[name='c1']")["value"] == "18"
    )
