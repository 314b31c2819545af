"""Workspaces whose inventory runs as a lab."""

import contextlib
import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from workspace import Workspace

CASE_STUDIES = Path(__file__).resolve().parents[2] / "examples" / "case-studies"


class Lab(Workspace):
    def __init__(self, path):
        if os.geteuid() != 0:
            pytest.skip("a lab needs root")
        super().__init__(path, simulated=False)

    def on(self, device, *command, status=0):
        """Runs a command on a device, outside the engine."""
        return self.cli("lab", "exec", device, *command, status=status).stdout

    def shell(self, device, script, status=0):
        return self.on(device, "sh", "-ec", script, status=status)

    def by_hand(self, device, configuration):
        self.on(device, "vtysh", "-c", "configure terminal\n" + configuration.strip())

    def running(self, device):
        return self.on(device, "vtysh", "-c", "show running-config")

    def startup(self, device):
        return self.on(device, "cat", "/etc/frr/frr.conf")

    def next_hops(self, device, address):
        """The interfaces that the device's kernel sends an address's packets out of."""
        routes = json.loads(self.on(device, "ip", "-json", "route", "show", address))
        hops = [hop for route in routes for hop in route.get("nexthops", [route])]
        return sorted(hop["dev"] for hop in hops if "dev" in hop)

    def copy_case_studies(self, k):
        shutil.copytree(CASE_STUDIES, self.path, dirs_exist_ok=True)
        self.cli("run", "fat_tree.py", k)

    @contextlib.contextmanager
    def traffic(self, *arguments):
        """Sends traffic while the block runs. The dict that it gives holds the report afterwards."""
        child = self.start("--json", "lab", "traffic", "--seconds", 280, *arguments)
        assert child.stderr.readline().startswith("Sending")
        report = {}
        try:
            yield report
        finally:
            child.send_signal(signal.SIGINT)
            report.update(json.loads(self.finish(child).stdout))

    def close(self):
        self.cli("lab", "down", status=None)
        super().close()
