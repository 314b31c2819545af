"""The command line and the Python client, on a team's server."""

import os
import signal
import socket
import subprocess
import time

import pytest
from interlock import BadInput, Network, Refused, Task, f_push
from team import Team
from workspace import wait_until

PAUSING = """
    import os, time
    net = Network("sw")
    net.apply(f_drain)
    open("drained", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.02)
    net.set("mtu", 9000)
    net.apply(f_push)
    print("pushed")
    """


@pytest.fixture
def team(workspace):
    workspace.add_devices({"sw": {}})
    return Team(workspace, tls=True)


@pytest.fixture
def token(team):
    return team.token("operator", "operator")


def test_a_script_runs_from_outside_any_workspace(team, token, tmp_path):
    (tmp_path / "token").write_text(f"\ufeff{token}\r\n")
    (tmp_path / "set.occam").write_text("Network('sw').set('mtu', 1)")
    subprocess.run([os.environ["INTERLOCK"], "--server", team.url, "--ca", team.certificate, "--token-file",
                    "token", "run", "set.occam"], cwd=tmp_path, check=True)
    assert team.workspace.attributes() == {"sw": {"mtu": 1}}


def test_a_workspace_that_names_a_server_never_starts_its_own(team, token, new_workspace, monkeypatch):
    laptop = new_workspace(name="laptop")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = f"https://127.0.0.1:{unused.getsockname()[1]}"
        laptop.write("interlock.yaml", f"server: [{down}, {team.url}]\nca: {team.certificate}\n")
        assert "needs a token" in laptop.cli("inventory", "list", status=3).stderr
        monkeypatch.setenv("INTERLOCK_TOKEN", token)
        assert laptop.run("Network('sw').set('mtu', 1)")["user"] == "operator"
        with Task(laptop.path):
            assert Network("sw").get("mtu") == {"sw": 1}
        assert "cannot reach" in laptop.cli("--server", down, "status", status=None).stderr
    assert "none is started" in laptop.cli("--server", "local", "status", status=None).stderr
    laptop.cli("stop")
    assert not (laptop.path / ".interlock/store.db").exists() and team.process.poll() is None


def test_python_follows_the_workspace_also_on_the_servers_machine(team):
    viewer = team.token("reader", "viewer")
    with pytest.raises(Refused, match="role operator"):
        Task(team.workspace.path, token=viewer).__enter__()
    team.workspace.write("interlock.yaml", f"server: {team.url}\nca: {team.certificate}\n")
    with pytest.raises(Refused, match="needs a token"):
        Task(team.workspace.path).__enter__()


def test_python_takes_an_address_and_a_token(team, token):
    with Task(server=team.url, token=token, ca=team.certificate, lease=1) as task:
        net = Network("sw")
        net.set("mtu", 1)
        time.sleep(1.5)  # Past the lease, which is renewed meanwhile.
        net.apply(f_push)
    assert (task.report["state"], task.report["user"]) == ("committed", "operator")
    with pytest.raises(Refused, match="unknown, revoked or expired"):
        Task(server=team.url, token="wrong", ca=team.certificate).__enter__()
    with pytest.raises(BadInput, match="not trusted"):
        Task(server=team.url, token=token).__enter__()


def test_clients_send_no_token_in_clear_text_off_loopback(workspace):
    url = "http://0.0.0.0:1"  # Refused before any connection is tried.
    assert "clear text" in workspace.cli("--server", url, "status", status=2).stderr
    with pytest.raises(BadInput, match="clear text"):
        Task(server=url, token="any").__enter__()


def test_a_client_that_goes_silent_loses_its_task_and_can_write_no_more(team, token):
    workspace = team.workspace
    client = workspace.start("run", "--lease", "2", workspace.script(PAUSING), env=team.environment(token))
    wait_until((workspace.path / "drained").exists)
    time.sleep(2.5)
    assert workspace.tasks_in("running")
    client.send_signal(signal.SIGSTOP)
    [task] = wait_until(lambda: workspace.tasks_in("held"))
    assert "silent for 2 s" in task["failure"]["message"]
    workspace.write("go", "")
    team.post(f"/tasks/{task['id']}/apply", token, {"region": 0, "function": "push"}, status=409)
    client.send_signal(signal.SIGCONT)
    workspace.finish(client, status=4)
    assert workspace.sim("sw")["calls"] == ["drain"]


def test_a_detached_run_outlives_its_terminal(team, token):
    workspace = team.workspace
    terminal = workspace.start("--json", "run", "--detach", workspace.script(PAUSING), start_new_session=True,
                               env=team.environment(token))
    assert '"state":"running"' in workspace.finish(terminal).stdout.replace(" ", "")
    with pytest.raises(ProcessLookupError):
        os.killpg(terminal.pid, signal.SIGHUP)
    workspace.write("go", "")
    [log] = (workspace.path / ".interlock/runs").iterdir()
    wait_until(lambda: "committed" in log.read_text())
    assert log.read_text().startswith("pushed\n") and workspace.attributes()["sw"]["mtu"] == 9000
    workspace.cli("run", "--detach", "--take-over", "99", workspace.script(PAUSING), status=2)
