import json
import os
import subprocess

import pytest


class Fabric:
    """Runs `interlock fabric` in a scratch folder, with no workspace."""

    def __init__(self, path):
        self.path = path

    def start(self, words, status, *options):
        done = subprocess.run([os.environ["INTERLOCK"], *options, "fabric", *words.split()], cwd=self.path,
                              text=True, capture_output=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def __call__(self, words, status=0):
        return json.loads(self.start(words, status, "--json").stdout)

    def text(self, words):
        done = self.start(words, 0)
        return done.stdout + done.stderr

    def refusal(self, words):
        return self(words, 2)["error"]["message"]

    def generate(self, design, name="fabric.json"):
        self(f"generate {design} -o {name}")
        return name

    def write(self, name, text):
        (self.path / name).write_text(text)
        return name

    def inventory(self, devices, links):
        """Saves {name: attributes} and links given as (a, z) or (a, z, attributes)."""
        return self.write("inventory.json", json.dumps({
            "devices": [{"name": name, "attributes": attributes} for name, attributes in devices.items()],
            "links": [{"a_end": a, "z_end": z, "attributes": dict(*more)} for a, z, *more in links]}))


@pytest.fixture
def fabric(tmp_path):
    return Fabric(tmp_path)
