"""Serves one driver's session over a socket.

Each message is a line of JSON whose "size" counts the bytes of text that follow it. The server gives an
order. The worker may ask it questions, and then answers the order.
"""

import json
import os
import socket
import sys
import time
import traceback
import types
from typing import Any

from .protocol import Device, Driver, Refused


def _load(path: str, source: str) -> type[Driver]:
    module = sys.modules["workspace_driver"] = types.ModuleType("workspace_driver")
    exec(compile(source, path, "exec"), module.__dict__)
    own = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Driver) and value.__module__ == module.__name__
    ]
    if not own:
        raise Refused(f"{path} must define a subclass of interlock.drivers.Driver")
    return own[-1]


def _describe(error: BaseException) -> str:
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, ConnectionError):
        return f"the connection was lost: {error}"
    own = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith("drivers/")
    ]
    place = f"{own[-1].filename}:{own[-1].lineno}: " if own else ""
    detail = f"{error.filename}:{error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else error
    return f"{place}{type(error).__name__}: {detail}"


class Worker:
    def __init__(self, connection: socket.socket) -> None:
        self._stream = connection.makefile("rwb")
        self._device = Device("", self._ask)
        self._driver = Driver(self._device)

    def serve(self) -> None:
        while True:
            order, text = self._receive()
            self._device.deadline = time.monotonic() + order["seconds"]
            try:
                answer, output = self._obey(order, text)
                self._send(answer | {"dialect": self._driver.dialect}, "" if output is None else str(output))
            except (Exception, SystemExit) as error:
                lost = isinstance(error, (ConnectionError, EOFError, TimeoutError))
                kind = "refused" if isinstance(error, Refused) else "lost" if lost else "fault"
                self._send({"error": kind}, _describe(error))

    def _obey(self, order: dict[str, Any], text: str) -> tuple[dict[str, Any], object]:
        method = order["method"]
        if method == "open":
            return self._open(order, text), None
        if method == "alive":
            return {"alive": self._driver.alive()}, None
        if method == "configure":
            return {}, getattr(self._driver, method)(text.split("\n"))
        arguments = [order["arguments"]] if "arguments" in order else [text] if method == "command" else []
        return {}, getattr(self._driver, method)(*arguments)

    def _open(self, order: dict[str, Any], source: str) -> dict[str, Any]:
        os.environ.clear()
        os.environ.update(order["environment"])
        self._device.name = order["device"]
        if order["path"]:
            self._driver = _load(order["path"], source)(self._device)
        else:
            from .netmiko import NetmikoDriver

            self._driver = NetmikoDriver(self._device)
        return {"functions": [name[2:] for name in dir(self._driver) if name.startswith("f_")]}

    def _ask(self, question: str, text: str) -> Any:
        self._send({"question": question}, text)
        answer, fault = self._receive()
        if "value" not in answer:
            raise Refused(fault)
        return answer["value"]

    def _send(self, fields: dict[str, Any], text: str) -> None:
        data = text.encode(errors="surrogateescape")
        self._stream.write(json.dumps(fields | {"size": len(data)}).encode() + b"\n" + data)
        self._stream.flush()

    def _receive(self) -> tuple[dict[str, Any], str]:
        fields = json.loads(self._stream.readline())
        return fields, self._stream.read(fields["size"]).decode(errors="surrogateescape")
