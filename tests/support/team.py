"""A workspace that is served on TCP, and requests to it."""

import http.client
import json
import os
import ssl
import subprocess
from urllib.parse import urlsplit

from workspace import wait_until


def make_certificate(folder, name="localhost"):
    """Returns a self-signed certificate for that name and 127.0.0.1, and its key."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                    "-nodes", "-days", "2", "-subj", f"/CN={name}", "-addext",
                    f"subjectAltName=DNS:{name},IP:127.0.0.1", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    return certificate, key


class Team:
    def __init__(self, workspace, *options, tls=False):
        self.workspace = workspace
        self.certificate = None
        if tls:
            self.certificate, key = make_certificate(workspace.path)
            options += ("--tls-cert", self.certificate, "--tls-key", key)
        self._log = workspace.path / "serve.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen([os.environ["INTERLOCK"], "serve", "--listen", "0", *options],
                                            cwd=workspace.path, stderr=log)
        workspace.adopt(self.process)
        self.url = wait_until(lambda: self.logged("serving"), "the server")[0]["url"]
        self.port = urlsplit(self.url).port

    def logged(self, message):
        assert self.process.poll() in (None, 0), self._log.read_text()
        lines = map(json.loads, self._log.read_text().split("\n")[:-1])
        return [line for line in lines if line["message"] == message]

    def token(self, name, role, *options):
        return self.workspace.json("token", "create", name, "--role", role, *options)["token"]

    def environment(self, token):
        """For a client on another machine."""
        return {**os.environ, "INTERLOCK_SERVER": self.url, "INTERLOCK_TOKEN": token,
                "INTERLOCK_CA": str(self.certificate or "")}

    def open(self, method, path, token=None, body=None, headers=None):
        """Returns the response, not yet read."""
        if self.certificate:
            context = ssl.create_default_context(cafile=self.certificate)
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=context)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        authorization = {"Authorization": f"Bearer {token}"} if token else {}
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body,
                           {"Connection": "close", **authorization, **(headers or {})})
        return connection.getresponse()

    def call(self, method, path, token=None, body=None, status=200, headers=None):
        """Returns the JSON of an answer, which must have that status. `path` follows /api/v1."""
        with self.open(method, "/api/v1" + path, token, body, headers) as response:
            text = response.read()
        assert response.status == status, f"{method} {path}: {response.status} {text}"
        return json.loads(text)

    def get(self, path, token=None, **options):
        return self.call("GET", path, token, **options)

    def post(self, path, token=None, body=None, **options):
        return self.call("POST", path, token, body, **options)

    def begin(self, token, pattern, **fields):
        """Begins a task that has opened one region, and returns its path."""
        task = f"/tasks/{self.post('/tasks', token, fields)['id']}"
        self.post(f"{task}/regions", token, {"pattern": pattern})
        return task
