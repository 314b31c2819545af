"""Drives the real program in a workspace."""

import json
import os
import select
import signal
import subprocess
import textwrap
import time


def wait_until(condition, what="the condition", timeout=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Workspace:
    def __init__(self, path, simulated=True):
        self.path = path
        self._scripts = 0
        self._children = []
        subprocess.run([os.environ["INTERLOCK"], "init", path, *(["--sim"] if simulated else [])], check=True,
                       capture_output=True)

    def start(self, *arguments, **options):
        """Starts a command in the workspace, and does not wait for it."""
        child = subprocess.Popen([os.environ["INTERLOCK"], *map(str, arguments)], cwd=self.path, text=True,
                                 stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                 **options)
        return self.adopt(child)

    def adopt(self, child):
        """Sees to it that the process does not outlive the test."""
        self._children.append(child)
        return child

    @staticmethod
    def finish(child, status=0):
        """Waits for a started command, and checks its exit status unless that is None."""
        output, errors = child.communicate(timeout=300)
        assert status in (None, child.returncode), f"{child.args} gave {child.returncode}:\n{output}{errors}"
        return subprocess.CompletedProcess(child.args, child.returncode, output, errors)

    def cli(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def json(self, *arguments, status=0, **options):
        return json.loads(self.cli("--json", *arguments, status=status, **options).stdout)

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def script(self, text):
        """Saves a .occam script, in which the API's names are defined already."""
        self._scripts += 1
        return self.write(f"script{self._scripts}.occam", text).name

    def run(self, text, *options, status=0, arguments=(), **more):
        """Runs a script, and returns its task."""
        return self.json("run", *options, self.script(text), *arguments, status=status, **more)

    def add_devices(self, devices, links=()):
        """Adds {name: attributes}, and links given as (a_end, a_port, z_end, z_port)."""
        self.run(f"""
            net = Network({list(devices)!r}, create=True)
            net.add({devices!r})
            for link in {list(links)!r}:
                net.links.add(*link)
            """)

    def attributes(self, *pattern):
        """The committed attributes, by device."""
        devices = self.json("inventory", "list", *pattern)["devices"]
        return {device["name"]: device["attributes"] for device in devices}

    def sim(self, device):
        return self.json("sim", "show", device)

    def tasks_in(self, state):
        return [task for task in self.json("task", "list")["tasks"] if task["state"] == state]

    def kill_server(self):
        pid = self.json("status")["pid"]
        handle = os.pidfd_open(pid)
        os.kill(pid, signal.SIGKILL)
        select.select([handle], [], [], 60)
        os.close(handle)

    def close(self):
        for child in self._children:
            if child.returncode is None:
                child.kill()
                child.wait()
        self.cli("stop", status=None)
