"""The HTTP connection to a server."""

from __future__ import annotations

import json
import os
import socket
import threading
import time
from typing import Any

from .address import Address
from .errors import BadInput, InterlockError, Unavailable, raise_if_error

_CONNECT_TIMEOUT = 15.0
_PROBE_TIMEOUT = 2.0  # For one of several servers.
_TAKEOVER_TIMEOUT = 15.0


class Connection:
    """Threads take turns on it.

    It speaks just the HTTP that the server does, which always states a length: importing http.client would
    take longer than a small task does.
    """

    def __init__(self, address: Address, *, start: bool) -> None:
        self._address = address
        self._turn = threading.Lock()
        self._closed = threading.Event()
        if not address.servers:
            try:
                if address.is_surely_local():
                    self._use(address.open_local(), "interlock")
                    return
            except OSError as error:
                if not start:
                    cause = error.strerror
                    raise Unavailable(f"cannot reach the server of {address.workspace}: {cause}") from None
            address.ask_command()
        if address.servers:
            self._find_leader()
        else:
            self._use(address.open_local(), "interlock")

    def _use(self, channel: socket.socket, host: str) -> None:
        self._channel = channel
        self._answers = channel.makefile("rb")
        self._headers = f"Host: {host}\r\n{self._address.authorization()}"

    def _find_leader(self) -> None:
        alone = len(self._address.servers) == 1
        deadline = time.monotonic() + (0 if alone else _TAKEOVER_TIMEOUT)
        while True:
            faults = []
            for url in self._address.servers:
                try:
                    self._use(*self._address.open_remote(url, _CONNECT_TIMEOUT if alone else _PROBE_TIMEOUT))
                    if alone or self._exchange("GET", "/healthz", b"")[0] == 200:
                        self._channel.settimeout(None)
                        return
                    self._hang_up()
                    faults.append(f"{url} does not lead")
                except (OSError, Unavailable) as error:
                    faults.append(f"cannot reach {url}: {error}")
            if time.monotonic() >= deadline:
                raise Unavailable("; ".join(faults))
            time.sleep(0.2)

    def post(self, path: str, fields: dict[str, Any]) -> dict[str, Any]:
        """Waits as long as the server takes. Raises the error that an answer describes."""
        try:
            body = json.dumps(fields, allow_nan=False).encode()
        except (TypeError, ValueError) as error:
            raise BadInput(f"a value must be made of JSON's types: {error}") from None
        while (reply := self._exchange("POST", f"/api/v1{path}", body))[0] == 429:  # It was not served.
            time.sleep(0.2)
        try:
            answer: dict[str, Any] = json.loads(reply[1])
        except ValueError:
            raise Unavailable(f"the server answered with the status {reply[0]}, and no JSON") from None
        raise_if_error(answer)
        return answer

    def post_as_user(self, path: str, fields: dict[str, Any]) -> dict[str, Any]:
        """For a request that will reach devices. One's own server finds secrets in one's environment."""
        own = {} if self._address.servers else {"environment": dict(os.environ)}
        return self.post(path, {**fields, **own})

    def _exchange(self, method: str, target: str, body: bytes) -> tuple[int, bytes]:
        head = f"{method} {target} HTTP/1.1\r\n{self._headers}Content-Length: {len(body)}\r\n\r\n"
        with self._turn:
            try:
                self._channel.sendall(head.encode() + body)
                status, length = int(self._answers.readline()[9:12]), 0
                while line := self._answers.readline().strip().lower():
                    if line.startswith(b"content-length:"):
                        length = int(line.partition(b":")[2])
                if len(answer := self._answers.read(length)) < length:
                    raise ConnectionError
                return status, answer
            except BaseException as error:
                self._hang_up()  # The answer that is still to come would be taken for the next request's.
                if isinstance(error, (OSError, ValueError)):
                    raise Unavailable("lost the connection to the server") from None
                raise

    def keep_alive(self, task: int, lease: float) -> None:
        """Renews a remote task's lease from another thread, until this connection is closed."""
        def beat() -> None:
            while not self._closed.wait(lease / 4):
                try:
                    other = Connection(self._address, start=False)
                    try:
                        other.post(f"/tasks/{task}/renew", {})
                    finally:
                        other.close()
                except InterlockError:
                    continue  # The task's own calls report what has become of it.

        if self._address.servers:
            threading.Thread(target=beat, daemon=True).start()

    def _hang_up(self) -> None:
        self._answers.close()
        self._channel.close()

    def close(self) -> None:
        self._closed.set()
        self._hang_up()
