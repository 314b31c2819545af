"""Runs the examples of a page of the manual, as a reader would.

A block `sh` is a script. In a block `console`, a line that starts with "$ " is a command, and each line
below it must be a line of its output, in that order, where "..." stands for any text. A command must
succeed, unless its line ends in "# exits N".
"""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


class Block(NamedTuple):
    language: str
    text: str


def blocks(page):
    return [Block(*found) for found in re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(),
                                                  re.MULTILINE | re.DOTALL)]


def _with_statuses(script):
    return re.sub(r"^(.*\S) +# exits (\d)$", r"got=0; \1 || got=$?; test $got = \2", script, flags=re.M)


def _shows(output, wanted):
    lines = (" ".join(line.split()) for line in output.splitlines())
    patterns = (".*".join(re.escape(" ".join(part.split())) for part in line.split("...")) for line in wanted)
    return all(any(re.fullmatch(pattern, line) for line in lines) for pattern in patterns)


class Reader:
    """Has a home folder with the checkout's examples, which also stands for /tmp."""

    def __init__(self, home):
        self.home = home
        shutil.copytree(ROOT / "examples", home / "examples")

    def follow(self, chosen, folder=".", timeout=180):
        """Runs blocks in one shell, and returns all that they printed."""
        script, expected = "", {}
        for language, text in chosen:
            text = re.sub(r"(?<= )/tmp/", f"{self.home}/", text)
            if language == "sh":
                script += _with_statuses(text)
            if language != "console":
                continue
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                saved = self.home / f"output{len(expected)}"
                expected[saved] = command, shown.splitlines()
                script += f"{{\n{_with_statuses(command)}\n}} > {saved} 2>&1\n"
        assert script
        status = self._run(script, folder, timeout)
        log = (self.home / "log").read_text()
        log += "".join(f"$ {command}\n{saved.read_text()}" for saved, (command, _) in expected.items()
                       if saved.exists())
        assert status == 0, log
        for saved, (command, shown) in expected.items():
            assert _shows(saved.read_text(), shown), f"{command} should show {shown}:\n{saved.read_text()}"
        return log

    def _run(self, script, folder, timeout):
        path = f"{Path(os.environ['INTERLOCK']).parent}:{os.environ['PATH']}"
        with open(self.home / "log", "w") as log:
            shell = subprocess.Popen(
                ["bash", "-ec", "trap 'echo \"FAILED: $BASH_COMMAND\"' ERR\n" + script],
                cwd=self.home / folder, env={**os.environ, "HOME": str(self.home), "PATH": path},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        try:
            return shell.wait(timeout)
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            return shell.wait()

    def close(self):
        for state in self.home.glob("**/.interlock"):
            for command in [["lab", "down"]] * (state / "lab").exists() + [["stop"]]:
                subprocess.run([os.environ["INTERLOCK"], "-C", state.parent, *command], capture_output=True)
