"""Devices that keep their own record of who wrote to them. `f_mark` reaches them through a program."""

import contextlib
from collections import namedtuple
from pathlib import Path

Entry = namedtuple("Entry", "event function tag member")

# A write lasts for its `pause`, and then for as long as the device's file `.stall` exists.
PROGRAM = """#!/bin/sh
record="$1/$INTERLOCK_DEVICE"
echo "begin $INTERLOCK_FUNCTION $2 $MEMBER" >> "$record"
sleep "$3"
while [ -e "$record.stall" ]; do sleep 0.05; done
echo "end $INTERLOCK_FUNCTION $2 $MEMBER" >> "$record"
"""


class Recorders:
    def __init__(self, workspace, names):
        self.folder = workspace.path.parent / "recorders"
        self.folder.mkdir()
        workspace.write("functions/record.sh", PROGRAM)
        run = f'run: {{program: [functions/record.sh, {self.folder}, "{{{{ tag }}}}", "{{{{ pause }}}}"]}}'
        workspace.write("functions/mark.yaml", f"kind: undo-with\nundo: unmark\n{run}")
        workspace.write("functions/unmark.yaml", f"kind: irreversible\n{run}")
        workspace.add_devices({name: {"count": 0} for name in names})
        for name in names:
            (self.folder / name).touch()

    @staticmethod
    def mark(link, task, tag, pause=0):
        arguments = {"tag": tag, "pause": pause}
        return link(f"{task}/apply", {"region": 0, "function": "mark", "arguments": arguments})

    def record(self, device):
        return [Entry(*line.split()) for line in (self.folder / device).read_text().splitlines()]

    @contextlib.contextmanager
    def stalled(self, device):
        stall = self.folder / f"{device}.stall"
        stall.touch()
        try:
            yield
        finally:
            stall.unlink()

    def is_writing(self, tag):
        """What a person would look at before saying that an operation has ended."""
        words = f"\0{self.folder}\0{tag}\0".encode()
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if words in (process / "cmdline").read_bytes():
                    return True
        return False
