"""What the HTTP API offers programs: its specification, paging, events, metrics and logs."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from team import Team
from workspace import wait_until


@pytest.fixture
def team(workspace):
    names = [f"sw{i}" for i in range(7)]
    links = [(a, "up", z, "down") for a, z in zip(names, names[1:])]
    workspace.add_devices({name: {} for name in names}, links)
    return Team(workspace)


@pytest.fixture
def token(team):
    return team.token("admin", "admin")


def test_requests_and_answers_fit_the_specification(team, token):
    specification = team.get("/openapi.json", token)
    resolver = jsonschema.RefResolver.from_schema(specification)

    def check(value, carrier):
        carrier = resolver.resolve(carrier["$ref"])[1] if "$ref" in carrier else carrier
        schema = carrier["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator(schema, resolver=resolver).validate(value)

    def call(method, template, subject="", body=None, status=200):
        answer = team.call(method, re.sub(r"{\w+}", str(subject), template), token, body, status)
        operation = specification["paths"]["/api/v1" + template.partition("?")[0]][method.lower()]
        if body:
            check(body, operation["requestBody"])
        check(answer, operation["responses"]["200" if status == 200 else "default"])
        return answer

    def work(operation, body=None):
        return call("POST", "/tasks/{task}/" + operation, task, body)

    for reference in re.findall(r'"\$ref": "(.*?)"', json.dumps(specification)):
        resolver.resolve(reference)
    call("POST", "/sim/{device}/faults", "sw1", {"function": "push"})
    task = call("POST", "/tasks", body={"name": "all", "arguments": ["x"], "lease": 100})["id"]
    region = work("regions", {"pattern": "sw.*"})
    work("lock", {"write": [0]})
    work("renew")
    work("function", {"function": "push"})
    work("add", {**region, "devices": {"sw8": {}}})
    work("rename", {**region, "name": "sw8", "to": "sw9"})
    work("remove", {**region, "devices": ["sw9"]})
    work("set", {**region, "attribute": "mtu", "value": 9000})
    work("get", {**region, "attribute": "mtu"})
    assert "error" in work("apply", {**region, "function": "push"})
    assert work("commit?detail=outcomes")["state"] == "held"
    call("GET", "/tasks/{task}?detail=steps", task)
    for path in ("/status", "/routes", "/whoami", "/tokens", "/tasks?limit=1", "/locks", "/rules",
                 "/inventory?limit=2"):
        call("GET", path)
    work("release", {"devices": {"names": ["sw0"]}})
    work("rollback", {"assume_ended": True})
    call("POST", "/tasks/{task}/cancel", task, status=400)
    call("GET", "/tasks/{task}", 999, status=404)
    call("GET", "/devices/{device}/history", "sw0")
    call("GET", "/sim/{device}", "sw0")
    call("POST", "/sim/{device}/edit", "sw2", {"attributes": {"mtu": 1}})
    call("GET", "/inventory")
    call("POST", "/exec", body={"devices": {"pattern": "sw0"}, "function": "ping_test"})
    call("POST", "/tokens", body={"name": "a", "role": "viewer", "region": "sw1", "expires_in": 60})
    call("POST", "/tokens/{name}/revoke", "a")
    call("POST", "/sign-in", body={"code": call("POST", "/sign-in-codes")["code"]})


def test_pages_hold_each_device_link_and_task_once(team, token):
    pages = [team.get("/inventory?limit=3", token)]
    while "next" in pages[-1]:
        pages.append(team.get(f"/inventory?limit=3&after={pages[-1]['next']}", token))
    assert [len(page["devices"]) for page in pages] == [3, 3, 1]
    whole = team.get("/inventory", token)
    for part in ("devices", "links"):
        paged = [one for page in pages for one in page[part]]
        assert sorted(paged, key=json.dumps) == sorted(whole[part], key=json.dumps)

    for _ in range(3):
        team.post("/tasks", token)
    pages = [team.get("/tasks?limit=2", token)]
    while "next" in pages[-1]:
        pages.append(team.get(f"/tasks?limit=2&before={pages[-1]['next']}", token))
    assert [[task["id"] for task in page["tasks"]] for page in pages] == [[4, 5], [2, 3], [1]]
    team.get("/tasks?limit=10001", token, status=400)


def test_a_misspelt_field_is_refused_and_a_long_name_is_cut(team, token):
    assert "dry_run" in team.post("/tasks", token, {"dryrun": True}, status=400)["error"]["message"]
    task = team.begin(token, "sw.*", name="é" * 100_001, arguments=[""] * 100_000)
    team.post(f"{task}/regions", token, {"pattern": "sw.*", "were": {"role": "leaf"}}, status=400)
    team.post(f"{task}/remove", token, {"region": 0, "device": ["sw1"]}, status=400)
    assert len(json.dumps(team.get(task, token))) < 50_000


def events_of(stream):
    for line in stream:
        if line.startswith(b"event: "):
            yield line[7:].strip().decode(), json.loads(stream.readline().removeprefix(b"data: "))


def test_events_follow_tasks_and_end_with_the_token(team, token):
    reader, confined = team.token("reader", "viewer"), team.token("one", "operator", "--region", "sw1")
    stream, part = (team.open("GET", "/api/v1/events", who) for who in (reader, confined))
    with stream, part:
        events = events_of(stream)

        def await_state(task, state):
            next(data for kind, data in events
                 if kind == "task" and (f"/tasks/{data['id']}", data["state"]) == (task, state))

        first = team.begin(token, "sw1")
        team.post(f"{first}/apply", token, {"region": 0, "function": "drain"})
        await_state(first, "running")
        second = team.begin(confined, "sw1")
        with ThreadPoolExecutor() as pool:
            pool.submit(team.post, f"{second}/set", confined, {"region": 0, "attribute": "mtu", "value": 1})
            await_state(second, "waiting")
            team.post(f"{first}/abort", token)
            await_state(first, "held")
            team.post(f"{first}/rollback", token)
            await_state(first, "rolled-back")
        team.post(f"{second}/commit", confined)
        assert next(data for kind, data in events if kind == "inventory")["devices"] == 1
        for name in ("reader", "one"):
            team.workspace.cli("token", "revoke", name)
        list(events)
        assert {f"/tasks/{data['id']}" for _, data in events_of(part)} == {second}


def test_metrics_and_logs_count_what_happened(team, token):
    task = team.begin(token, "sw0")
    team.post(f"{task}/apply", token, {"region": 0, "function": "drain"})
    team.post(f"{task}/abort", token)
    team.get("/tasks", status=401)
    with team.open("GET", "/metrics", token) as response:
        lines = response.read().decode().splitlines()
    for line in lines:
        assert re.fullmatch(r'# (HELP|TYPE) \w+ .+|\w+({(\w+="[^"]*",?)+})? [-+.e\d]+', line)
    assert {'interlock_tasks{state="held"} 1', 'interlock_tasks_ended_total{state="committed"} 1',
            'interlock_devices 7',
            'interlock_requests_total{method="GET",route="/api/v1/tasks",code="401"} 1',
            'interlock_request_duration_seconds_bucket{method="POST",route="/api/v1/tasks",le="+Inf"} 1',
            } <= set(lines)
    assert wait_until(lambda: team.logged("task held"))[0]["task"] == int(task.split("/")[2])
    assert team.logged("request refused")[0]["peer"] == "127.0.0.1"
