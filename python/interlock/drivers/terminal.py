"""A device's command line, reached through the ssh program."""

import os
import re
import select
import subprocess
import termios

_PROMPT = re.compile(r"[<\[(]?\w.{0,90}[#>$%\]] ?")
_PAGER = re.compile(r" *<?-+ ?\(?more\b.*", re.IGNORECASE)
_CONFIRMATION = re.compile(r".*(\[confirm\]|\[[^/\]]*\]\?) ?")
_QUESTION = re.compile(r".*(password:|[\[(]y(es)?/no?\b.{0,20}) ?", re.IGNORECASE)
_DECORATION = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|[=>])|[\a\0]")
_ERASED = re.compile(r"^.*[\r\b]", re.MULTILINE)

_ROWS, _COLUMNS = 1000, 511
_TAIL = 256  # No prompt is longer.
_NEW_PROMPT_SECONDS = 0.7  # Text that looks like a prompt, but not like the last one, must rest this long.


def _plain(raw: bytes | bytearray) -> str:
    """The text as a screen would show it. Bytes that are not UTF-8 survive as lone surrogates."""
    text = _DECORATION.sub("", raw.decode(errors="surrogateescape"))
    return _ERASED.sub("", re.sub(r"\r+\n|\n\r", "\n", text).rstrip("\r"))


class Terminal:
    """Waits for prompts rather than for time to pass. Raises ConnectionError once the session has ended."""

    def __init__(self, arguments: list[str], environment: dict[str, str], folder: str) -> None:
        # ssh tells the device the size of its own terminal, and a narrow one would wrap lines.
        self._keyboard, device_side = os.openpty()
        termios.tcsetwinsize(device_side, (_ROWS, _COLUMNS))
        self._ssh = subprocess.Popen(
            arguments,
            env=environment | {"TERM": "vt100"},
            cwd=folder,
            bufsize=0,
            stdin=device_side,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        os.close(device_side)
        self._known = "\n"  # How prompts have begun so far.
        self.screen = bytearray()  # Received, and not yet taken.
        self.receive(None)

    def write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._keyboard, data):]

    def receive(self, timeout: float | None) -> bool:
        """Adds to `screen` what arrives within the timeout, and says whether anything did."""
        assert self._ssh.stdout and self._ssh.stderr
        if not select.select([self._ssh.stdout], [], [], timeout)[0]:
            return False
        data = self._ssh.stdout.read(1 << 16)
        if not data:
            raise ConnectionError(self._ssh.stderr.read().decode(errors="replace").strip())
        self.screen += data
        return True

    @property
    def last_line(self) -> str:
        return _plain(self.screen[-_TAIL:]).rpartition("\n")[2]

    @property
    def asking(self) -> bool:
        """Whether the device waits for an answer rather than for a command."""
        return bool(_QUESTION.fullmatch(self.last_line))

    def await_prompt(self, patience: float | None = None, echoed: bool = True) -> None:
        """Receives until a prompt or a question shows, or nothing has come for `patience` seconds.

        Pages are turned, and "[confirm]" is confirmed, on the way.
        """
        while True:
            line = self.last_line if not echoed or b"\n" in self.screen else ""
            if _PAGER.fullmatch(line):
                del self.screen[self.screen.rfind(b"\n") + 1:]
                self.write(b" ")
            elif _QUESTION.fullmatch(line):
                return
            elif _CONFIRMATION.fullmatch(line):
                self.screen += b"\n"
                self.write(b"\n")
            elif _PROMPT.fullmatch(line):
                rest = _NEW_PROMPT_SECONDS if echoed else 0.02
                if not line.startswith(self._known) and self.receive(rest):
                    continue
                # Some devices shorten a long host name to make room for the mode.
                self._known = re.split(r"(?<=.)[(#>]", line)[0][:12]
                return
            if not self.receive(patience):
                return

    def ask(self, line: str) -> str:
        """Types a line, and returns what comes between its echo and the next prompt or question."""
        if re.search(r"[\x00-\x1f\x7f]", line):
            raise ValueError("a control character cannot be typed on a command line")
        while self.receive(0):
            pass  # Log messages.
        self.screen.clear()
        # Without Ctrl-V before it, a question mark asks for help.
        self.write(line.replace("?", "\x16?").encode(errors="surrogateescape") + b"\n")
        self.await_prompt()
        answer = _plain(self.screen).partition("\n")[2]
        return answer if self.asking else answer[: answer.rfind("\n") + 1]
