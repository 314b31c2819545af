"""TLS, and clients that send too much, too slowly or nonsense."""

import resource
import shutil
import signal
import socket
import ssl
import time

import pytest
from team import Team, make_certificate
from workspace import wait_until


def send(team, data):
    channel = socket.create_connection(("127.0.0.1", team.port), timeout=60)
    channel.sendall(data)
    return channel


def answer_to(channel):
    """All that comes before the server closes."""
    with channel, channel.makefile("rb") as stream:
        return stream.read()


def head(token, *lines):
    return "\r\n".join(["POST /api/v1/tasks HTTP/1.1", "Host: here", f"Authorization: Bearer {token}", *lines,
                        "", ""]).encode()


@pytest.mark.parametrize("options, message", [
    (["--listen", "0.0.0.0:0"], "needs TLS"),
    (["--listen", "localhost:http"], "is not HOST:PORT"),
    (["--listen", "0", "--tls-cert", "a.pem"], "go together"),
    (["--listen", "0", "--tls-cert", "interlock.yaml", "--tls-key", "a.key"], "is not a certificate"),
    (["--listen", "0", "--tls-cert", "a.pem", "--tls-key", "b.key"], "is not the unencrypted PEM key"),
])
def test_the_server_does_not_start_unsafely(workspace, options, message):
    for name in "ab":
        make_certificate(workspace.path, name)
    assert message in workspace.cli("serve", *options, status=2).stderr


def test_tls_is_checked_and_its_certificate_can_be_renewed(workspace):
    team = Team(workspace, tls=True)
    environment = team.environment(team.token("reader", "viewer"))
    assert workspace.json("status", env=environment)["server"] == team.url
    by_name = ("--server", f"https://localhost:{team.port}", "status")
    workspace.cli(*by_name, env=environment)
    assert "not trusted" in workspace.cli("status", env={**environment, "INTERLOCK_CA": ""}, status=2).stderr
    assert b"HTTP" not in answer_to(send(team, b"GET /healthz HTTP/1.1\r\n\r\n"))

    other, key = make_certificate(workspace.path, "other")
    shutil.copy(other, team.certificate)
    team.process.send_signal(signal.SIGHUP)
    wait_until(lambda: team.logged("the old certificate stays in use"))
    shutil.copy(key, team.certificate.with_suffix(".key"))
    team.process.send_signal(signal.SIGHUP)
    wait_until(lambda: ssl.get_server_certificate(("127.0.0.1", team.port)) == other.read_text())
    workspace.cli("status", env=environment)
    assert "hostname mismatch" in workspace.cli(*by_name, env=environment, status=2).stderr


def test_bad_requests_are_refused_while_others_are_served(workspace):
    team = Team(workspace)
    token = team.token("operator", "operator")
    silent = send(team, b"")
    slow_header = send(team, b"GET /healthz HTTP/1.1\r\nHost")
    slow_body = send(team, head(token, "Content-Length: 1000") + b"{")
    chunked = "Transfer-Encoding: chunked"
    for data, status in [
        (b"\x16\x03\x01 nonsense\r\n\r\n", 400),
        (b"GET /%zz HTTP/1.0\r\n\r\n", 400),
        (b"GET /assets/%2e%2e/%2e%2e/openapi.yaml HTTP/1.0\r\n\r\n", 404),
        (b"GET / HTTP/1.1\r\n" + b"Padding: 0123456789\r\n" * 20_000, 431),
        (head(token, "Content-Length: -1"), 400),
        (head(token, "Content-Length: 2", chunked) + b"{}", 400),
        (head(token, "Transfer-Encoding: gzip"), 400),
        (head(token, f"Content-Length: {65 << 20}") + b"x" * 100_000, 413),
        (head(token, chunked) + b"4100000\r\n", 413),
        (head("wrong", "Content-Length: 100000") + b"x" * 100_000, 401),
        (head(token, "Connection: close", "Content-Length: 100000") + b"[" * 100_000, 400),
        (head(token, "Connection: close", "Content-Length: 10") + b'{"name":1}', 400),
    ]:
        answer = answer_to(send(team, data))
        assert answer.startswith(b"HTTP/1.1 %d " % status) and b'{"error":' in answer, data[:200]
        assert len(team.get("/tasks", token)["tasks"]) == 1  # The one that made the token.

    waiting = send(team, head(token, "Expect: 100-continue", chunked))
    assert waiting.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    waiting.sendall(b"1\r\n{\r\n1\r\n}\r\n0\r\n\r\n" + b"HEAD /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
    answers = answer_to(waiting)
    assert answers.count(b"HTTP/1.1 200 OK") == 2 and answers.endswith(b"\r\n\r\n")

    assert answer_to(silent) == b""
    assert answer_to(slow_header).startswith(b"HTTP/1.1 408 ")
    assert answer_to(slow_body).startswith(b"HTTP/1.1 408 ")


def test_idle_strangers_cannot_crowd_members_out(workspace):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    team = Team(workspace)
    token = team.token("operator", "operator")
    member = send(team, head(token))
    assert member.recv(10_000).startswith(b"HTTP/1.1 200")
    strangers = [send(team, b"GET") for _ in range(1100)]
    team.get("/tasks", token)
    assert strangers[0].recv(1) == b""
    member.sendall(head(token))
    assert member.recv(10_000).startswith(b"HTTP/1.1 200")
    for channel in (member, *strangers):
        channel.close()


def test_a_token_that_passes_its_rate_waits_and_others_do_not(workspace):
    workspace.add_devices({"sw": {}})
    team = Team(workspace, "--rate-limit", "4")
    eager, calm = team.token("eager", "operator"), team.token("calm", "viewer")

    def is_refused():
        with team.open("GET", "/api/v1/status", eager) as response:
            return response.status == 429 and response.headers["Retry-After"] == "1"

    wait_until(is_refused)
    team.get("/status", calm)
    workspace.run("Network('sw').set('mtu', 1)", env=team.environment(eager))
    time.sleep(0.3)
    team.get("/status", eager)
