"""Writing the data of services from a task or from another program."""

import json
import os
from collections.abc import Mapping
from typing import Any

from ..address import Address
from ..connection import Connection
from ..errors import BadInput


class Data:
    """In a task, each write is checked at once, and takes effect when the task commits, or not at all.

    Elsewhere, or with `at_once` or `wait`, each call commits on its own, but is dry in a task's dry run. The
    stages that follow run in the background; with `wait`, a call returns once none can advance.
    """

    def __init__(
        self, workspace: str | os.PathLike[str] | None = None, *, at_once: bool = False, wait: bool = False
    ) -> None:
        folder = os.environ.get("INTERLOCK_WORKSPACE", ".") if workspace is None else os.fspath(workspace)
        self._connection = Connection(Address(folder), start=True)
        self._fields: dict[str, Any] = {"wait": wait, "at_once": at_once or wait}
        task = os.environ.get("INTERLOCK_TASK")
        if task is not None:
            self._fields["within"] = int(task)

    def _change(self, operation: str, **fields: Any) -> dict[str, Any]:
        return self._connection.post_as_user(f"/services/{operation}", {**fields, **self._fields})

    def set(self, path: str, value: str | int | float | bool) -> dict[str, Any]:
        """Sets one leaf. Like the other calls, it returns the change for each device."""
        if not isinstance(value, (str, int, float)):
            raise BadInput(f"{path} takes one value")
        return self._change("set", path=path, value=value if isinstance(value, str) else json.dumps(value))

    def merge(self, data: Mapping[str, Any] | str) -> dict[str, Any]:
        """Adds RFC 7951 data, or XML text."""
        return self._change("merge", data=data)

    def delete(self, path: str) -> dict[str, Any]:
        return self._change("delete", path=path)

    def notify(self, device: str, name: str, body: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Hands a device's notification to the kickers."""
        return self._change("notify", device=device, name=name, body=body or {})
