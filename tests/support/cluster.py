"""Servers and workers of a team on one database, each in a workspace of its own."""

import http.client
import json
import os
import subprocess

from postgres import free_port
from proxy import Proxy
from workspace import wait_until


class Refused(Exception):
    pass


class Link:
    """One connection to a server's API."""

    def __init__(self, port, token, timeout=60):
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
        self._headers = {"Authorization": f"Bearer {token}"}

    def __call__(self, path, body=None):
        """Gets the path, or posts a body to it."""
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        target = path if path == "/healthz" else "/api/v1" + path
        self._connection.request(method, target, content, self._headers)
        answer = json.load(self._connection.getresponse())
        if "error" in answer:
            raise Refused(answer["error"]["message"])
        return answer

    def begin(self, devices, **fields):
        """Returns the path of a new task, which ends with this connection. The devices are its region 0."""
        task = f"/tasks/{self('/tasks', {'attach': True, **fields})['id']}"
        self(f"{task}/regions", {"names": devices})
        return task

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._connection.close()


class Member:
    """A server or a worker. It reaches the database through a proxy of its own."""

    def __init__(self, cluster, workspace, arguments, port=None):
        self.cluster, self.workspace, self.port = cluster, workspace, port
        self.proxy = Proxy(cluster.postgres.port)
        self._arguments = [*arguments, "--store", cluster.postgres.url(cluster.database, self.proxy.port)]
        self._log = workspace.path / f"{arguments[0]}.log"
        self.start()

    def start(self):
        with self._log.open("a") as log:
            folder = self.workspace.path
            self.process = subprocess.Popen([os.environ["INTERLOCK"], *self._arguments], cwd=folder,
                                            stderr=log, env={**os.environ, "MEMBER": folder.name})

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log()

    def log(self):
        return self._log.read_text()

    def await_log(self, text, times=1):
        def logged():
            assert self.process.poll() is None, self.log()
            return self.log().count(text) >= times

        wait_until(logged, text)

    def link(self, timeout=60):
        return Link(self.port, self.cluster.token, timeout)

    def __call__(self, path, body=None):
        with self.link() as link:
            return link(path, body)

    def leads(self):
        try:
            with self.link(timeout=0.3) as link:
                return bool(link("/healthz"))
        except (OSError, http.client.HTTPException, Refused):
            return False


class Cluster:
    def __init__(self, postgres, new_workspace):
        self.postgres, self._new_workspace = postgres, new_workspace
        self.database = postgres.new_database()
        self.url = postgres.url(self.database)
        self.token = None
        self.servers, self.workers = [], []

    def serve(self, workspace=None):
        """Starts a server, by default in a new workspace, and waits until it leads or stands by."""
        port = free_port()
        workspace = workspace or self._new_workspace(simulated=False)
        server = Member(self, workspace, ["serve", "--listen", str(port)], port)
        self.servers.append(server)
        server.await_log('"serving"')
        if self.token is None:
            self.token = server.workspace.json("token", "create", "tests", "--role", "admin")["token"]
        return server

    def stand_by(self):
        """Starts a standby, and waits until it has the team's key."""
        server = self.serve()
        wait_until((server.workspace.path / ".interlock/vault.key").exists, "the key")
        return server

    def work(self, region):
        worker = Member(self, self._new_workspace(simulated=False), ["worker", "--region", region])
        self.workers.append(worker)
        worker.await_log("working for")
        wait_until(lambda: worker.process.pid in [seen["pid"] for seen in self.leader()("/team")["workers"]])
        return worker

    def leader(self):
        return wait_until(lambda: next(filter(Member.leads, self.servers), None), "a leader")

    def sql(self, statement):
        return self.postgres.sql(statement, self.database)

    def close(self):
        for member in self.servers + self.workers:
            member.kill()
            member.proxy.close()
