"""Who may do what."""

import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml
from team import Team
from workspace import wait_until

SPECIFICATION = yaml.safe_load((Path(__file__).parents[2] / "share/openapi.yaml").read_text())
OPERATIONS = [(method.upper(), path, operation) for path, item in SPECIFICATION["paths"].items()
              for method, operation in item.items() if method != "parameters"]
ROLES = ["anyone", "viewer", "operator", "admin"]


@pytest.fixture
def team(workspace):
    workspace.add_devices({"east1": {"site": "east"}, "east2": {}, "west1": {"site": "hidden-site"}},
                          [("east1", "e1", "west1", "e1")])
    return Team(workspace)


def fields_of(operation):
    content = operation.get("requestBody", {}).get("content", {})
    schema = content.get("application/json", {}).get("schema", {})
    if "$ref" in schema:
        schema = SPECIFICATION["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return schema.get("properties", {})


def attempt(team, method, path, token, task):
    """Sends a request that is about the device west1 and the given task, wherever a route could take them."""
    known = fields_of(SPECIFICATION["paths"][path][method.lower()])
    path = re.sub(r"{\w+}", "west1", path.replace("{task}", str(task)))
    body = {"devices": {"pattern": "west1"}, "over": {"pattern": "west1"}, "each": 1, "function": "ping_test",
            "region": 0, "attribute": "mtu", "name": "west1", "to": "west2", "operation": "get",
            "pattern": "west1"}
    body = {name: value for name, value in body.items() if name in known}
    with team.open(method, path + "?pattern=west1", token, body if method == "POST" else None) as response:
        is_stream = response.headers["Content-Type"] == "text/event-stream"
        return response.status, "" if is_stream else response.read().decode()


def test_every_route_with_every_kind_of_token(team):
    tokens = {role: team.token(role, role) for role in ROLES[1:]}
    confined = team.token("east", "operator", "--region", "east.*")
    revoked = team.token("gone", "admin")
    team.workspace.cli("token", "revoke", "gone")
    west = team.workspace.run("Network('west1').set('mtu', 1)")["id"]
    # These say nothing of any one device or task.
    harmless = ("/status", "/openapi.json", "/routes", "/events", "/whoami", "/sign-in-codes", "/sign-out")
    # These answer with what lies within the region; test_dashboard_routes.py has more.
    narrowed = ("/overview", "/topology", "/paths", "/devices", "/p4/cost")

    for method, path, operation in sorted(OPERATIONS, key=lambda entry: entry[1] == "/api/v1/stop"):
        needed = ROLES.index(operation["x-role"])
        case = f"{method} {path}"
        if needed == 0:
            assert path in ("/", "/healthz", "/api/v1/sign-in")
            continue
        for token in (None, "ilk_wrong", tokens["admin"][:-1], revoked):
            assert attempt(team, method, path, token, west)[0] == 401, case

        status, text = attempt(team, method, path, confined, west)
        assert "hidden-site" not in text, case
        if case == "GET /api/v1/tasks":
            assert text == '{"tasks":[]}'
        elif path.startswith("/api/v1/plans") or path.endswith(narrowed):
            assert status != 200 or "west1" not in text, case
        elif not path.endswith(harmless):
            assert status == 403, f"{case}: {text}"

        for role, token in tokens.items():
            before = team.get("/tasks?limit=1", tokens["admin"])
            status, text = attempt(team, method, path, token, west)
            assert (status == 403) == (ROLES.index(role) < needed), f"{case}: {text}"
            assert status not in (401, 503), f"{case}: {text}"
            if role == "viewer":
                assert team.get("/tasks?limit=1", tokens["admin"]) == before, case
    assert team.process.wait(60) == 0


def test_the_routes_are_those_of_the_specification(team):
    served = team.get("/routes", team.token("reader", "viewer"))["routes"]
    assert sorted((r["method"], r["path"], r["role"], r["confined"]) for r in served) == sorted(
        (method, re.sub(r"{\w+}", "{}", path), operation["x-role"], operation.get("x-confined", False))
        for method, path, operation in OPERATIONS)


def test_a_confined_token_works_within_its_region_and_sees_nothing_else(team):
    token = team.token("east", "operator", "--region", "east.*")
    run = lambda text, **more: team.workspace.run(text, env=team.environment(token), **more)  # noqa: E731
    task = run("net = Network('east[12]'); net.set('mtu', 9000); net.apply(f_push)")
    assert (task["user"], task["confined_to"]) == ("east", "east.*")

    listing = team.get("/inventory", token)
    assert [device["name"] for device in listing["devices"]] == ["east1", "east2"] and not listing["links"]
    assert team.get("/status", token)["devices"] == 2
    assert [seen["id"] for seen in team.get("/tasks", token)["tasks"]] == [task["id"]]
    assert team.get("/tasks", team.token("one", "viewer", "--region", "east1"))["tasks"] == []
    assert len(team.get("/tasks", team.token("wide", "viewer", "--region", "(east|north).*"))["tasks"]) == 1

    for script in ("Network('.*').get('site')", "Network('west1', snapshot=True).get('site')",
                   "Network(['east1', 'west1']).set('mtu', 1)", "Network('east2').rename('east2', 'west2')",
                   "Network('east1').remove('east1')",
                   "Network('.*1', where={'site': 'east'}).set('mtu', 1)"):
        assert "confined to east.*" in run(script, status=3)["failure"]["message"], script
    team.post("/tasks", token, {"override_rules": "because"}, status=403)
    assert set(team.workspace.attributes()) == {"east1", "east2", "west1"}


@pytest.mark.parametrize("script", [
    "net.set('ssh_config', '/tmp/mine')",
    "net.set_all('connection', {'host': 'elsewhere'})",
    "net.set('ansible_ssh_common_args', '-oProxyCommand=id')",
    "net.set('p4_entries', '.interlock/secrets.json')",
    "net.set('p4_program', '../../other.p4')",
    "net.set('motd', ['secret:file:/etc/hostname'])",
    "net.set('motd', 'secret:env:HOME')",
    "net.apply(f_ping_test, target='secret:file:/etc/hostname')",
    "Network('new', create=True).add({'new': {'jump': 'elsewhere'}})",
])
def test_only_an_admin_makes_the_server_read_files_or_run_code(team, script):
    script = "net = Network('east1')\n" + script
    operator = team.environment(team.token("operator", "operator"))
    assert "only an admin" in team.workspace.run(script, env=operator, status=3)["failure"]["message"]
    team.workspace.run(script, env=team.environment(team.token("admin", "admin")))


def test_a_confined_token_cannot_reach_out_from_its_own_task(team):
    token = team.token("east", "operator", "--region", "east.*")
    task = team.begin(token, "east.*")
    link = {"a_end": "east1", "a_port": "e1", "z_end": "west1", "z_port": "e1"}
    team.post(f"{task}/regions", token, {"names": ["west1"], "create": True}, status=403)
    for operation, fields in [("set", {"attribute": "mtu", "values": {"west1": 1}}),
                              ("set", {"attribute": "mtu", "links": True, "values": [{**link, "value": 1}]}),
                              ("add", {"devices": {"west2": {}}}),
                              ("add", {"link": {**link, "a_port": "e2"}}),
                              ("remove", {"devices": ["west1"]}), ("remove", {"link": link}),
                              ("rename", {"name": "west1", "to": "east3"}),
                              ("config", {"operation": "merge", "values": {"west1": {}}})]:
        team.post(f"{task}/{operation}", token, {"region": 0, **fields}, status=400)
    assert team.post(f"{task}/get", token, {"region": 0, "links": True}) == {"values": []}
    assert team.get("/devices/east1/history", token)["history"] == []
    team.post("/sim/east1/edit", token, {"attributes": {"ssh_config": "mine"}}, status=403)


def test_an_operator_cannot_send_the_server_to_an_unknown_host(team):
    team.workspace.write("interlock.yaml", "simulated: true\nconnection: {accept_new_host_keys: true}\n")
    team.workspace.run("Network('east2').set('host', 'fixed')")
    operator = team.environment(team.token("operator", "operator"))
    for script in ("Network('east1').rename('east1', 'east3')", "Network('east3', create=True).add('east3')"):
        team.workspace.run(script, env=operator, status=3)
    team.workspace.run("Network('east2').rename('east2', 'east3')", env=operator)


def test_the_tasks_of_a_token_end_with_it(team):
    first, second = team.token("first", "operator"), team.token("second", "admin")
    holder, waiter = team.begin(first, "east1"), team.begin(second, "east1")
    team.post(f"{holder}/lock", first, {"write": [0]})
    with ThreadPoolExecutor() as pool:
        refused = pool.submit(team.post, f"{waiter}/apply", second, {"region": 0, "function": "drain"},
                              status=409)
        wait_until(lambda: team.workspace.tasks_in("waiting"))
        team.workspace.cli("token", "revoke", "second")
        assert "was revoked" in refused.result()["error"]["message"]
    assert team.workspace.sim("east1")["calls"] == []


def test_asking_for_a_task_as_it_begins_is_harmless(team):
    owner, other = team.token("owner", "operator"), team.token("other", "operator")
    with ThreadPoolExecutor() as pool:
        for _ in range(20):
            task = team.get("/tasks?limit=1", other)["tasks"][0]["id"] + 1
            begun = pool.submit(team.post, "/tasks", owner)
            while (status := attempt(team, "POST", "/api/v1/tasks/{task}/renew", other, task)[0]) == 404:
                pass
            assert (status, begun.result()["id"]) == (403, task)


def test_an_operator_can_work_on_devices_that_have_such_settings(team):
    team.workspace.run("Network('east2').set('password', 'secret:env:HOME')")
    team.workspace.run("net = Network('east.*'); net.set('mtu', 1); net.rename('east2', 'east3')",
                       env=team.environment(team.token("operator", "operator")))


def test_a_remote_environment_is_ignored(team):
    workspace, token = team.workspace, team.token("admin", "admin")
    with (workspace.path / "interlock.yaml").open("a") as settings:
        settings.write("on_held: echo \"[$PLANTED]\" > hook.txt\n")
    task = team.begin(token, "east1", environment={"PLANTED": "yes"})
    team.post(f"{task}/apply", token, {"region": 0, "function": "drain"})
    assert team.post(f"{task}/abort", token)["state"] == "held"
    hook = workspace.path / "hook.txt"
    assert wait_until(lambda: hook.exists() and hook.read_text()) == "[]\n"


def test_a_task_can_be_cancelled_by_others_but_not_joined(team):
    owner, other = team.token("owner", "admin"), team.token("other", "operator")
    task = team.begin(owner, "east1")
    for operation in ("set", "commit", "abort", "renew"):
        team.post(f"{task}/{operation}", other, {"region": 0, "attribute": "host", "value": 1}, status=403)
    assert team.post(f"{task}/cancel", other)["failure"]["message"] == "cancelled by other"


def test_tokens_are_stored_hashed_and_outlive_the_server(team):
    workspace = team.workspace
    token = team.token("kept", "viewer", "--expires", "30d")
    brief = team.token("brief", "viewer", "--expires", "0.5s")
    workspace.cli("stop")
    stored = "\n".join(sqlite3.connect(workspace.path / ".interlock/store.db").iterdump())
    assert "kept" in stored and token[4:] not in stored + (workspace.path / "serve.log").read_text()

    team = Team(workspace)
    assert team.get("/whoami", token)["role"] == "viewer"
    time.sleep(0.5)
    assert team.get("/whoami", brief, status=401)["error"]["kind"] == "unauthorized"
    assert [entry["name"] for entry in workspace.json("token", "list")["tokens"]] == ["brief", "kept"]


@pytest.mark.parametrize("arguments, message", [
    (["a b", "--role", "viewer"], "a token's name"),
    (["a"], "--role is required"),
    (["a", "--role", "admin", "--region", "east.*"], "no region could confine"),
    (["a", "--role", "viewer", "--region", "("], "("),
    (["a", "--role", "viewer", "--region", ""], "empty"),
    (["a", "--role", "viewer", "--expires", "30"], "such as 12h"),
])
def test_bad_tokens_are_not_made(workspace, arguments, message):
    assert message in workspace.cli("token", "create", *arguments, status=2).stderr
    assert workspace.json("token", "list") == {"tokens": []}


def test_a_tokens_region_is_no_glob(team):
    refusal = team.workspace.cli("token", "create", "a", "--role", "viewer", "--region", "east*", status=2)
    assert "ambiguous" in refusal.stderr


def test_a_sign_in_code_works_once_and_its_session_ends_with_its_token(team):
    token = team.token("reader", "viewer")
    url = team.workspace.json("ui", env=team.environment(token))["url"]
    code = url.removeprefix(team.url + "/#code=")
    team.get("/whoami", code, status=401)
    session = team.post("/sign-in", body={"code": code})["token"]
    team.post("/sign-in", body={"code": code}, status=401)
    team.post("/sign-in", body={"code": session}, status=401)
    assert team.get("/whoami", session) == {"name": "reader", "role": "viewer"}
    team.get("/whoami", session, headers={"Origin": "http://127.0.0.1:1"}, status=403)
    team.get("/whoami", session, headers={"Origin": team.url})
    team.workspace.cli("token", "revoke", "reader")
    team.get("/whoami", session, status=401)
