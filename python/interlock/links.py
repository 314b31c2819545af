"""The links of a region."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

RegionCall = Callable[[str, dict[str, Any]], dict[str, Any]]
"""Sends an operation and its fields to the server, for one region of one task."""


class Link(NamedTuple):
    a_end: str
    a_port: str
    z_end: str
    z_port: str
    parallel: int = 0
    """Tells apart parallel links whose ports have no names."""


def _fields(link: Link) -> dict[str, Any]:
    return {"a_end": link.a_end, "a_port": link.a_port, "z_end": link.z_end, "z_port": link.z_port,
            "index": link.parallel}


def _link(fields: dict[str, Any]) -> Link:
    return Link(fields["a_end"], fields["a_port"], fields["z_end"], fields["z_port"], fields.get("index", 0))


class Links:
    """The links that have both ends in a region."""

    def __init__(self, call: RegionCall) -> None:
        self._call = call

    def __iter__(self) -> Iterator[Link]:
        return iter(self.get(""))

    def get(self, attribute: str | None = None) -> dict[Link, Any]:
        """Each link's value, None where it is unset. With no attribute, a dict of all its attributes."""
        which = {} if attribute is None else {"attribute": attribute}
        return {_link(row): row["value"] for row in self._call("get", {"links": True, **which})["values"]}

    def set(self, attribute: str, value: Any) -> None:
        """Sets one value on every link, or, given {link: value}, a value on each of those. None unsets."""
        if isinstance(value, dict) and all(isinstance(key, Link) for key in value):
            values = [{**_fields(link), "value": own} for link, own in value.items()]
            self._call("set", {"links": True, "attribute": attribute, "values": values})
        else:
            self._call("set", {"links": True, "attribute": attribute, "value": value})

    def add(self, a_end: str, a_port: str, z_end: str, z_port: str, /, **attributes: Any) -> None:
        self._call("add", {"link": _fields(Link(a_end, a_port, z_end, z_port)), "attributes": attributes})

    def remove(self, link: Link) -> None:
        self._call("remove", {"link": _fields(link)})
