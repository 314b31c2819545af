"""A region of the network, within a task."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .config import Config
from .errors import BadInput
from .functions import Function
from .links import Links
from .task import current_session


class Arguments(list[str]):
    """A script's command-line arguments. As a region, they are patterns and not names."""


def to_regex(names: Iterable[str]) -> str:
    """A pattern that matches exactly these names."""
    return "|".join(re.escape(name) for name in sorted(set(names)))


class Network:
    """The devices whose whole names match a regular expression, or that are in a list.

    A read takes a shared lock on the region and a write an exclusive one. The task keeps both to its end.

    `where` and `group` narrow it to the devices that have those attribute values and are in that group when
    it is first used. `snapshot` reads the last committed state with no lock, and cannot write. A region that
    matches nothing is an error unless `create` says that the task will add its devices.
    """

    def __init__(self, region: str | Iterable[str], *, where: Mapping[str, Any] | None = None,
                 group: str | Iterable[str] = (), snapshot: bool = False, create: bool = False) -> None:
        self._session = current_session()
        options = {"where": dict(where or {}), "groups": [group] if isinstance(group, str) else list(group),
                   "snapshot": snapshot, "create": create}
        self._number: int = self._session.call("regions", {**self._spell(region), **options})["region"]
        self.links = Links(self._call)
        self.config = Config(self._call)

    def _spell(self, region: str | Iterable[str]) -> dict[str, Any]:
        if isinstance(region, str):
            return {"pattern": region}
        if not isinstance(region, Arguments):
            return {"names": list(region)}
        if not region:
            raise BadInput("the script takes its region from its arguments, and was given none")
        if len(region) == 1:
            return {"pattern": region[0]}
        for pattern in region:  # Each must be sound, and match something, by itself.
            self._session.call("regions", {"pattern": pattern, "snapshot": True})
        return {"pattern": "|".join(f"(?:{pattern})" for pattern in region)}

    def _call(self, operation: str, fields: dict[str, Any]) -> dict[str, Any]:
        return self._session.call(operation, {**fields, "region": self._number})

    @property
    def devices(self) -> list[str]:
        """The names, in order."""
        return list(self.get(""))

    def __iter__(self) -> Iterator[str]:
        return iter(self.devices)

    def get(self, attribute: str | None = None) -> dict[Any, Any]:
        """Each device's value, None where it is unset. With no attribute, a dict of all its attributes.

        An attribute named LINK_* is read from the region's links instead.
        """
        if attribute is not None and attribute.startswith("LINK_"):
            return self.links.get(attribute)
        which = {} if attribute is None else {"attribute": attribute}
        values: dict[str, Any] = self._call("get", which)["values"]
        return values

    def set(self, attribute: str, value: Any) -> None:
        """Sets one value on every device, or, given {device: value}, a value on each of those. None unsets.

        To give every device the same dict, use `set_all`. An attribute named LINK_* is set on the links.
        """
        if attribute.startswith("LINK_"):
            self.links.set(attribute, value)
        elif isinstance(value, Mapping):
            self._call("set", {"attribute": attribute, "values": dict(value)})
        else:
            self.set_all(attribute, value)

    def set_all(self, attribute: str, value: Any) -> None:
        self._call("set", {"attribute": attribute, "value": value})

    def apply(self, function: Function | str, /, *, timeout: float | None = None, atomic: bool | None = None,
              **arguments: Any) -> dict[str, str]:
        """Runs a device function. Gives each device's output if it only reads, else "changed" or "unchanged".

        Raises DeviceFailure if it fails anywhere. After a failed write the task cannot commit, even if the
        error is caught. An atomic push holds on all devices or on none.
        """
        if not isinstance(function, (Function, str)):
            raise BadInput(f"{function!r} is not a device function, such as f_push")
        fields = {"function": str(function), "arguments": arguments, "timeout": timeout, "atomic": atomic}
        answer = self._call("apply", {name: value for name, value in fields.items() if value is not None})
        results: dict[str, str] = answer["results"]
        return results

    def add(self, devices: str | Mapping[str, Mapping[str, Any]], /, **attributes: Any) -> None:
        """Adds a device with these attributes, or several, given {name: attributes}, within the region."""
        each = {devices: {}} if isinstance(devices, str) else devices
        self._call("add", {"devices": {name: {**attributes, **own} for name, own in each.items()}})

    def remove(self, *names: str) -> None:
        """Takes the named devices, and their links, out of the inventory."""
        self._call("remove", {"devices": names})

    def rename(self, name: str, new_name: str) -> None:
        self._call("rename", {"name": name, "to": new_name})

    def close(self) -> None:
        """Neither commits nor unlocks: the task does both when it ends."""


def declare(*, write: Iterable[Network] = (), read: Iterable[Network] = ()) -> None:
    """Locks all these regions at once. A task that declares all its regions first never deadlocks."""
    current_session().call("lock", {"write": [network._number for network in write],
                                    "read": [network._number for network in read]})
