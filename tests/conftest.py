"""Fixtures for tests that go through the real program, which $INTERLOCK names."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests" / "support"), str(ROOT / "python")]
os.environ.setdefault("INTERLOCK", str(ROOT / "build/release/bin/interlock"))
# Scripts then run under the Python that runs the tests.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]

from workspace import Workspace  # noqa: E402


@pytest.fixture
def new_workspace(tmp_path):
    """Makes workspaces, and stops their servers afterwards."""
    made = []

    def make(simulated=True, name=None):
        made.append(Workspace(tmp_path / (name or f"workspace{len(made)}"), simulated))
        return made[-1]

    yield make
    for workspace in made:
        workspace.close()


@pytest.fixture
def workspace(new_workspace):
    """An empty workspace in which every device is simulated."""
    return new_workspace()


@pytest.fixture
def corpus():
    """The folder of shared test inputs."""
    if "INTERLOCK_CORPUS" not in os.environ:
        pytest.skip("INTERLOCK_CORPUS is not set")
    return Path(os.environ["INTERLOCK_CORPUS"])
