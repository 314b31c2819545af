"""Requests with an Idempotency-Key, to one server and to the next."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from team import Team
from workspace import wait_until


@pytest.fixture
def team(workspace):
    workspace.add_devices({"sw0": {}})
    return Team(workspace)


@pytest.fixture
def token(team):
    return team.token("admin", "admin")


def keyed(key):
    return {"headers": {"Idempotency-Key": key}}


def after_a_crash(team):
    team.workspace.kill_server()
    return Team(team.workspace)


def store_of(team):
    return contextlib.closing(sqlite3.connect(team.workspace.path / ".interlock/store.db"))


def test_a_request_sent_again_with_its_key_acts_once(team, token):
    key = {"Idempotency-Key": "first"}
    begun = team.post("/tasks", token, {"name": "a"}, headers=key)
    assert team.post("/tasks", token, {"name": "a"}, headers=key) == begun
    team.post("/tasks", token, {"name": "b"}, headers=key, status=422)
    other = team.token("other", "operator")
    assert team.post("/tasks", other, {"name": "a"}, headers=key)["id"] != begun["id"]

    team.post("/sim/sw0/faults", token, {"function": "upgrade", "delay": 0.3})
    task = team.begin(token, "sw0")
    body, key = {"region": 0, "function": "upgrade"}, {"Idempotency-Key": "second"}
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: team.post(f"{task}/apply", token, body, headers=key), range(3)))
    assert answers == [answers[0]] * 3
    assert team.workspace.sim("sw0")["calls"] == ["upgrade"]


def test_a_task_is_begun_once_and_committed_once_across_a_crash(team, token):
    begun = team.post("/tasks", token, {"name": "a"}, **keyed("begin"))
    commit = f"/tasks/{begun['id']}/commit"
    committed = team.post(commit, token, **keyed("commit"))
    team = after_a_crash(team)
    assert team.post("/tasks", token, {"name": "a"}, **keyed("begin")) == begun
    team.post("/tasks", token, {"name": "b"}, status=422, **keyed("begin"))
    assert team.post(commit, token, **keyed("commit")) == committed
    assert team.get("/tasks?limit=1", token)["tasks"] == [committed]


def test_an_answer_that_no_write_follows_is_stored_too(team, token):
    begun = team.post("/tasks", token, **keyed("begin"))
    with store_of(team) as store:
        wait_until(lambda: store.execute("SELECT status FROM receipts").fetchall() == [(200,)])
    assert after_a_crash(team).post("/tasks", token, **keyed("begin")) == begun


def test_a_token_is_made_and_revoked_once_and_is_not_stored(team, token):
    grant = {"name": "guest", "role": "viewer"}
    first = team.post("/tokens", token, grant, **keyed("make"))["token"]
    revoked = team.post("/tokens/guest/revoke", token, **keyed("revoke"))
    team = after_a_crash(team)
    refusal = team.post("/tokens", token, grant, status=409, **keyed("make"))
    assert "was carried out" in refusal["error"]["message"]
    second = team.token("guest", "viewer")
    assert team.post("/tokens/guest/revoke", token, **keyed("revoke")) == revoked
    assert team.get("/whoami", second)["name"] == "guest"
    with store_of(team) as store:
        assert first[4:] not in "".join(store.iterdump())


def test_a_request_that_a_crash_cut_short_is_not_served_again(team, token):
    workspace = team.workspace
    held = workspace.run('Network("sw0").apply(f_drain)\n1 / 0', status=4)["id"]
    workspace.cli("sim", "delay", "sw0", "undrain", 600)
    rollback = f"/tasks/{held}/rollback"
    with ThreadPoolExecutor() as pool:
        lost = pool.submit(team.post, rollback, token, **keyed("undo"))
        wait_until(lambda: "undrain" in workspace.sim("sw0")["calls"])
        team = after_a_crash(team)
        assert isinstance(lost.exception(), OSError)
    refusal = team.post(rollback, token, status=409, **keyed("undo"))
    assert "may have taken effect" in refusal["error"]["message"]
    assert workspace.sim("sw0")["calls"] == ["drain", "undrain"]


def test_a_key_is_free_for_a_new_token_of_that_name_and_after_an_hour(team, token):
    first = team.post("/tasks", token, **keyed("begin"))["id"]
    team.workspace.cli("token", "revoke", "admin")
    token = team.token("admin", "admin")
    second = team.post("/tasks", token, **keyed("begin"))["id"]
    team.workspace.cli("stop")
    with store_of(team) as store:
        store.executescript("UPDATE receipts SET written = written - 3600000")
        assert first < second < Team(team.workspace).post("/tasks", token, **keyed("begin"))["id"]
        assert store.execute("SELECT count(*) FROM receipts").fetchone() == (1,)


def test_a_request_whose_answer_has_made_room_is_not_served_again(team, token):
    task = team.begin(token, "sw0")
    upgrade = {"region": 0, "function": "upgrade"}
    team.post(f"{task}/apply", token, upgrade, **keyed("once"))
    team.post(f"{task}/set", token, {"region": 0, "attribute": "long", "value": "x" * 900_000})
    for number in range(80):
        team.post(f"{task}/get", token, {"region": 0, "attribute": "long"}, **keyed(f"get{number}"))
    refusal = team.post(f"{task}/apply", token, upgrade, status=409, **keyed("once"))
    assert "was carried out" in refusal["error"]["message"]
    assert team.workspace.sim("sw0")["calls"] == ["upgrade"]


def test_only_the_latest_few_sendings_of_a_request_wait_for_it(team, token):
    holder, waiter = team.begin(token, "sw0"), team.begin(token, "sw0")
    team.post(f"{holder}/lock", token, {"write": [0]})
    with ThreadPoolExecutor(6) as pool:
        sendings = [pool.submit(team.post, f"{waiter}/lock", token, {"write": [0]}, **keyed("lock"))
                    for _ in range(6)]
        wait_until(lambda: any(sending.done() for sending in sendings))
        team.post(f"{holder}/commit", token)
    assert ["sent again since" in str(sending.exception()) for sending in sendings].count(True) == 1
    assert [sending.exception() for sending in sendings].count(None) == 5
