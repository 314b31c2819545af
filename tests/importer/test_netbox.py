"""Live imports from a local server that replays NetBox's pages, and misbehaves on request."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

TOKEN = "0123456789abcdef-planted"


class Replay(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        kind, offset = url.path.split("/")[-2], int(parse_qs(url.query).get("offset", [0])[0])
        server.requests.append(self.path)
        if server.watch:
            server.watch()
        status = server.statuses.pop(0) if server.statuses else 200
        if self.headers["Authorization"] != f"Token {TOKEN}":
            status = 403
        body = json.dumps(server.pages[kind][offset]).encode()
        self.send_response(status)
        self.send_header("Retry-After", "1")
        self.send_header("Location", server.elsewhere)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(pages=None, elsewhere=""):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Replay)
        server.pages, server.elsewhere = pages, elsewhere
        server.statuses, server.requests, server.watch = [], [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def pages_of(*id_lists, count=4, host=""):
    devices = {
        2 * number: {"count": count, "results": [{"id": key, "name": f"r{key}"} for key in ids],
                     "next": f"{host}/api/dcim/devices/?offset={2 * number + 2}"}
        for number, ids in enumerate(id_lists)}
    devices[max(devices)]["next"] = None
    return {"devices": devices, "cables": {0: {"count": 0, "next": None, "results": []}}}


def pull(workspace, url, *options, status=0, token=TOKEN):
    return workspace.json("inventory", "import", url, *options, status=status,
                          env={**os.environ, "NETBOX_TOKEN": token, "no_proxy": "*"})


def test_the_saved_demo_pages_give_the_same_live(new_workspace, serve, corpus):
    folder = corpus / "data/inventories/netbox/demo_v4.2_derived_rest"
    server = serve({kind: {50 * int(file.stem[-1]): json.loads(file.read_text())
                           for file in folder.glob(f"{kind}-*")}
                    for kind in ("devices", "cables")})
    live, saved = new_workspace(), new_workspace()
    report = pull(live, server.url)
    assert (report["devices"]["added"], report["links"]["added"]) == (72, 26)
    saved.cli("inventory", "import", folder)
    assert live.json("inventory", "list") == saved.json("inventory", "list")
    assert pull(saved, server.url)["changes"] == []


def test_throttling_failures_and_repeated_rows_are_survived(workspace, serve):
    server = serve(pages_of([1, 2], [2, 3], [4]))
    server.statuses = [429, 200, 503]
    report = pull(workspace, server.url + "/api/dcim/devices/?site=ams")
    assert list(workspace.attributes()) == ["r1", "r2", "r3", "r4"]
    assert report["skipped"] == [{"what": "1 rows of devices", "why": "they repeat an earlier id"}]
    assert server.requests[0].endswith("&site=ams")


def test_dropped_rows_and_lasting_failures_change_nothing(workspace, serve):
    server = serve(pages_of([1, 2], [3, 4]))
    pull(workspace, server.url)
    server.pages = pages_of([1, 2], [2, 5])
    refusal = pull(workspace, server.url, "--prune", status=2)["error"]["message"]
    assert "counts 4 devices, but the pages hold 3" in refusal
    server.pages["devices"][2]["next"] = "/api/dcim/devices/?offset=2"
    assert "incomplete" in pull(workspace, server.url, "--prune", status=2)["error"]["message"]
    server.statuses = [200] + [500] * 5
    assert "500" in pull(workspace, server.url, "--prune", status=2)["error"]["message"]
    assert "check the token" in pull(workspace, server.url, status=2, token="wrong")["error"]["message"]
    assert list(workspace.attributes()) == ["r1", "r2", "r3", "r4"]


def test_the_token_goes_to_no_other_server_and_into_no_argument_list(workspace, serve):
    other = serve(pages_of([8], [9]))
    server = serve(pages_of([1, 2], [3, 4], host=other.url), elsewhere=other.url + "/api/dcim/devices/")
    command_lines = []

    def note_descendants(pid):
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            command_lines.append(Path(f"/proc/{child}/cmdline").read_text())
            note_descendants(child)

    server.watch = lambda: note_descendants(os.getpid())
    pull(workspace, server.url)
    assert list(workspace.attributes()) == ["r1", "r2", "r3", "r4"]
    assert any(line.startswith("curl") for line in command_lines)
    assert TOKEN not in "".join(command_lines)
    server.statuses = [302]
    assert "redirects" in pull(workspace, server.url, status=2)["error"]["message"]
    assert other.requests == []
