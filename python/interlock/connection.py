"""The HTTP connection to a workspace's server."""

from __future__ import annotations

import json
import os
import socket
import threading
from typing import Any

from .errors import BadInput, Unavailable, raise_if_error


def _connect(workspace: str) -> socket.socket:
    # A socket's path has room for 108 bytes, so it goes through a descriptor of its folder.
    folder = os.open(os.path.join(workspace, ".interlock"), os.O_RDONLY)
    channel = socket.socket(socket.AF_UNIX)
    try:
        channel.connect(f"/proc/self/fd/{folder}/server.sock")
    except OSError:
        channel.close()
        raise
    finally:
        os.close(folder)
    return channel


def _start_server(folder: str) -> str:
    """Has the `interlock` command find the workspace and start its server. Returns the workspace."""
    import subprocess  # Only a first call needs it, and it is slow to import.

    command = [os.environ.get("INTERLOCK", "interlock"), "-C", folder, "--json", "status"]
    try:
        answer = json.loads(subprocess.run(command, capture_output=True).stdout)
    except (OSError, ValueError) as error:
        raise Unavailable(f"cannot start the server with {command[0]}: {error}") from None
    raise_if_error(answer)
    return str(answer["workspace"])


class Connection:
    """Threads take turns on it.

    It speaks just the HTTP that the server does, which always states a length: importing http.client would
    take longer than a small task does.
    """

    def __init__(self, workspace: str, *, start: bool) -> None:
        try:
            self._channel = _connect(workspace)
        except OSError as error:
            if not start:
                raise Unavailable(f"cannot reach the server of {workspace}: {error.strerror}") from None
            self._channel = _connect(_start_server(workspace))
        self._answers = self._channel.makefile("rb")
        self._turn = threading.Lock()

    def post(self, path: str, fields: dict[str, Any]) -> dict[str, Any]:
        """Waits as long as the server takes. Raises the error that an answer describes."""
        try:
            body = json.dumps(fields, allow_nan=False).encode()
        except (TypeError, ValueError) as error:
            raise BadInput(f"a value must be made of JSON's types: {error}") from None
        head = f"POST /api/v1{path} HTTP/1.1\r\nHost: interlock\r\nContent-Length: {len(body)}\r\n\r\n"
        with self._turn:
            try:
                self._channel.sendall(head.encode() + body)
                answer = self._read_answer()
            except (OSError, ValueError):
                raise Unavailable("lost the connection to the server") from None
            except BaseException:
                self.close()  # The answer that is still to come would be taken for the next request's.
                raise
        raise_if_error(answer)
        return answer

    def _read_answer(self) -> dict[str, Any]:
        length = 0
        while line := self._answers.readline().strip():
            if line.startswith(b"Content-Length:"):
                length = int(line.partition(b":")[2])
        answer: dict[str, Any] = json.loads(self._answers.read(length))
        return answer

    def close(self) -> None:
        self._answers.close()
        self._channel.close()
