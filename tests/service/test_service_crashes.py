"""The server is killed at each of its writes to the disk, in each step of a plan's life."""

import itertools
import os
import select
from pathlib import Path

from services import gate, nano_service, on_router, post_action
from workspace import wait_until

N = "/n:n[name='x']"
PRELOAD = Path(os.environ["INTERLOCK"]).parent.parent / "tests/service/libcrash_at_sync.so"

STATES = {
    "one": f"""ncs:create {{ ncs:nano-callback; {post_action('start', 'ncs:sync;')} }}
        ncs:delete {{ {post_action('stop')} }}""",
    "two": f"""ncs:create {{ {gate('$SERVICE/up')} ncs:nano-callback; ncs:force-commit;
        {post_action('test')} }}
        ncs:delete {{ {post_action('release', 'ncs:sync;')} }}""",
}
TEMPLATES = {
    'servicepoint="n" state="n:one"': on_router("<hostname>one</hostname>"),
    'servicepoint="n" state="n:two"': on_router("<hostname>two</hostname>", "pe2"),
}
ACTIONS = """
    from interlock.services import action

    def note(name, call):
        with open("log", "a") as log:
            log.write(f"{name} {call.id}\\n")

    for name in ("start", "test", "release", "stop"):
        action(name)(lambda call, name=name: note(name, call))
    """

# A command, how many of the instance and `up` it leaves, and then the plan, host names and actions.
LIFE = [
    (["merge", "x.json"], 1, {"self": "init", "it": "init one"}, ["one", "first"], ["start"]),
    (["set", f"{N}/up"], 2, {"self": "init ready", "it": "init one two ready"}, ["one", "two"], ["test"]),
    (["delete", f"{N}/up"], 1, {"self": "init", "it": "init one"}, ["one", "first"], ["release"]),
    (["delete", N], 0, None, [None, "first"], ["stop"]),
]


def is_killed_in(services, command, countdown, syncs):
    server = os.pidfd_open(services.json("status")["pid"])
    countdown.write_text("." * syncs)
    with countdown.open() as left:
        services.cli("config", *command, status=None)
        countdown.unlink()
        killed = left.read() == ""
    if killed:
        select.select([server], [], [], 60)
    os.close(server)
    return killed


def test_killed_at_every_step_the_server_converges_and_loses_no_action(new_services, tmp_path, monkeypatch):
    assert PRELOAD.exists()
    countdown = tmp_path / "countdown"
    monkeypatch.setenv("CRASH_COUNTDOWN", str(countdown))
    monkeypatch.setenv("LD_PRELOAD", str(PRELOAD))
    services = new_services()
    services.package(
        "n", nano_service("n", "leaf up { type empty; config false; }", STATES), TEMPLATES, ACTIONS
    )
    services.configure("pe2", {"hostname": "first"})
    services.write("x.json", '{"n:n": [{"name": "x"}]}')

    def is_at(plan):
        return (
            (services.plan(N) == plan if plan else services.statuses() == {})
            and not services.json("service", "queue")["actions"]
            and not services.json("task", "list", "--open")["tasks"]
        )

    kills = 0
    for syncs in itertools.count(1):
        before = kills
        for command, nodes, plan, hostnames, actions in LIFE:
            log = services.write("log", "")
            killed = is_killed_in(services, command, countdown, syncs)
            kills += killed
            # Only a command whose own commit was lost is given again: the rest must follow by itself.
            if services.json("config", "xpath", f"count({N} | {N}/up)")["value"] != str(nodes):
                assert killed
                services.cli("config", *command)
            wait_until(lambda: is_at(plan), f"{command} to converge after sync {syncs}")
            assert [services.router(name).get("hostname") for name in ("pe1", "pe2")] == hostnames
            assert [line.split()[0] for line in set(log.read_text().splitlines())] == actions
        if kills == before:
            break
    assert kills >= 20
