"""Scripts, commands, servers and disks that fail in the middle."""

import contextlib
import itertools
import os
import resource
import shutil
import signal
import socket
import subprocess

import pytest
from workspace import wait_until

import interlock

NAMES = ["a", "b", "c"]
UPGRADE = 'n = Network(".*"); n.apply(f_drain); n.set("firmware", "2"); n.apply(f_push); n.apply(f_undrain)'


@pytest.fixture
def three(workspace):
    workspace.add_devices({name: {"firmware": "1"} for name in NAMES})
    return workspace


def kill_script(workspace, command, script):
    os.kill(script, signal.SIGKILL)


def press_ctrl_c(workspace, command, script):
    os.killpg(command.pid, signal.SIGINT)


def kill_both(workspace, command, script):
    os.killpg(command.pid, signal.SIGKILL)


def cancel(workspace, command, script):
    workspace.cli("task", "cancel", 2, status=None)


def kill_server(workspace, command, script):
    workspace.kill_server()


def stop_server(workspace, command, script):
    workspace.cli("stop")


@pytest.mark.parametrize("touched", [False, True])
@pytest.mark.parametrize("blow", [kill_script, press_ctrl_c, kill_both, cancel, kill_server, stop_server])
def test_a_task_that_is_cut_short_is_aborted_or_held(three, blow, touched):
    command = three.start("run", three.script(f"""
        import os, time
        net = Network(".*")
        net.set("firmware", "2")
        if {touched}:
            net.apply(f_drain)
        print(os.getpid())
        time.sleep(300)
        """), start_new_session=True)
    blow(three, command, int(command.stdout.readline()))
    three.finish(command, -signal.SIGKILL if blow is kill_both else 4 if touched else 1)
    wait_until(lambda: three.tasks_in("held" if touched else "aborted"))
    assert three.attributes()["a"] == {"firmware": "1"}

    three.kill_server()
    three.run('Network("b").set("x", 1)', "--lock-timeout", 0, status=3 if touched else 0)
    if touched:
        three.cli("task", "rollback", 2)
    assert not three.sim("a")["drained"]


def test_cancelling_lets_the_running_operation_end_and_starts_no_more(three):
    three.cli("sim", "delay", "a", "drain", 1.5)
    command = three.start("--json", "run", three.script(UPGRADE))
    wait_until(lambda: three.sim("a")["calls"])
    task = three.json("task", "cancel", 2, status=4)
    three.finish(command, 4)
    assert (task["outcomes"]["changed"], task["outcomes"]["not-attempted"]) == (["a"], ["b", "c"])


def serve(workspace, wrapper=(), **options):
    """Starts a server in the foreground, and returns once it answers."""
    workspace.cli("stop")
    server = subprocess.Popen([*wrapper, os.environ["INTERLOCK"], "serve"], cwd=workspace.path,
                              stderr=subprocess.PIPE, **options)
    assert b"serving" in server.stderr.readline()
    return server


def upgrade(workspace):
    """Says whether the commit was acknowledged."""
    try:
        with interlock.Task(workspace.path):
            exec(UPGRADE, vars(interlock).copy())
    except interlock.InterlockError:
        return False
    return True


@pytest.mark.parametrize("call, stride", [("fdatasync", 1), ("pwrite64", 5)])
def test_kill_9_at_each_journal_write_loses_no_commit_and_strands_no_device(three, call, stride):
    """strace kills the server as it enters its Nth sync of the store, or part way through a write."""
    three.cli("stop")
    state = three.path / ".interlock"
    shutil.copytree(state, three.path / "first")
    endings = []
    for count in itertools.count(1, stride):
        three.cli("stop")
        shutil.rmtree(state)
        shutil.copytree(three.path / "first", state)
        server = serve(three, ["strace", "-f", "-o", os.devnull, "-P", state / "store.db-wal", "-e", call,
                               "-e", f"inject={call}:signal=KILL:when={count}"],
                       env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
        pid = three.json("status")["pid"]
        acknowledged = upgrade(three)
        if acknowledged:
            # The fatal sync may still come, as the idle store empties its log.
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        server.communicate(timeout=60)

        wait_until(lambda: not three.tasks_in("running"))
        tasks = three.json("task", "list")["tasks"][1:]
        endings.append(tasks[0]["state"] if tasks else "aborted")
        if endings[-1] == "held":
            three.cli("task", "rollback", 2)
        committed = endings[-1] == "committed"
        assert committed or not acknowledged
        assert {own["firmware"] for own in three.attributes().values()} == {"2" if committed else "1"}
        for device in map(three.sim, NAMES):
            assert not device["drained"]
            assert device["attributes"] == ({"firmware": "2"} if committed else {})
        if acknowledged:
            break
    assert set(endings) == {"aborted", "held", "committed"} and len(endings) >= 10


def test_a_full_disk_is_named_and_loses_nothing(three):
    limit = 400_000
    server = serve(three, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    for script, status in [("", 1), ("net.apply(f_drain)", 4)]:
        task = three.run(f'net = Network(".*")\n{script}\nnet.set("big", "x" * {limit})', status=status)
        assert "cannot write to the store" in task["failure"]["message"]
        assert "File too large" in task["failure"]["message"]
    three.cli("stop")
    server.communicate(timeout=60)

    wait_until(lambda: three.tasks_in("held"))
    three.cli("task", "rollback", task["id"])
    assert three.attributes() == {name: {"firmware": "1"} for name in NAMES}
    assert not three.sim("c")["drained"]


def test_the_server_leaves_when_idle(workspace):
    workspace.write("interlock.yaml", "idle_timeout: 0.2")
    workspace.cli("status")
    wait_until(lambda: "stopped" in (workspace.path / ".interlock/server.log").read_text())
    assert workspace.json("stop") == {"pid": None}


@pytest.mark.parametrize("request_text, status", [
    (b"nonsense\r\n\r\n", 400),
    (b"GET /api/v1/nothing HTTP/1.1\r\n\r\n", 404),
    (b"GET /api/v1/tasks/x HTTP/1.1\r\n\r\n", 400),
    (b"POST /api/v1/tasks HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n", 413),
    (b'POST /api/v1/tasks HTTP/1.1\r\nContent-Length: 11\r\n\r\n{"name": 1}', 400),
    (b"POST /api/v1/tasks HTTP/1.1\r\nContent-Length: 5000\r\n\r\n" + b"[" * 5000, 400),
], ids=["not HTTP", "no route", "bad id", "too long", "wrong type", "too deep"])
def test_a_bad_request_is_answered_and_harms_nothing(workspace, monkeypatch, request_text, status):
    pid = workspace.json("status")["pid"]
    monkeypatch.chdir(workspace.path)
    with socket.socket(socket.AF_UNIX) as channel:
        channel.connect(".interlock/server.sock")
        channel.sendall(request_text)
        assert channel.recv(4096).startswith(b"HTTP/1.1 %d " % status)
    assert workspace.json("status")["pid"] == pid
