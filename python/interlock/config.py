"""The YANG config trees of a region's devices."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from .errors import BadInput
from .links import RegionCall


class Config:
    """The trees in the store. `apply(f_push)` sends what has changed in them to the devices.

    A path is like "/ietf-interfaces:interfaces/interface[name='eth0']/description". Data is the RFC 7951
    value for the path, as dicts and lists or as JSON text; or XML text that starts from the top; or the
    `pathlib.Path` of a file with either. A NETCONF device is read once, when its tree is first used.
    """

    def __init__(self, call: RegionCall) -> None:
        self._call = call

    def get(self, path: str = "/", *, xml: bool = False) -> dict[str, Any]:
        """Each device's RFC 7951 value at the path, or its XML. None where there is none."""
        return dict(self._call("config", {"operation": "get", "path": path, "xml": xml})["values"])

    def merge(self, data: Any, path: str = "/") -> None:
        """Adds the data to every device's tree, and keeps what it does not mention."""
        self._call("config", {"operation": "merge", "path": path, **_fields(data)})

    def merge_each(self, data: Mapping[str, Any], path: str = "/") -> None:
        """Merges {device: data}."""
        values = {device: _fields(own)["value"] for device, own in data.items()}
        self._call("config", {"operation": "merge", "path": path, "values": values})

    def replace(self, data: Any, path: str = "/") -> None:
        """Makes the data all that there is at the path. At "/", top-level nodes that it lacks are kept."""
        self._call("config", {"operation": "replace", "path": path, **_fields(data)})

    def set(self, path: str, value: Any) -> None:
        """Replaces what is at the path, creating the nodes on the way. None deletes it."""
        if value is None:
            self.delete(path)
        else:
            self.replace(value, path)

    def delete(self, path: str) -> None:
        """Removes what is at the path, where there is anything."""
        self._call("config", {"operation": "delete", "path": path})


def _fields(data: Any) -> dict[str, Any]:
    if not isinstance(data, os.PathLike):
        return {"value": data}
    try:
        with open(data, encoding="utf-8") as file:
            return {"value": file.read(), "source": os.fspath(data)}
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot read {os.fspath(data)}: {error}") from None
