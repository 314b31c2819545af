"""What callbacks are given."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


class ServiceError(Exception):
    """The server refused what a callback asked for."""


class Service:
    """One run of an instance's logic."""

    def __init__(self, order: Mapping[str, Any], ask: Callable[[dict[str, Any]], Any]) -> None:
        self.path: str = order["path"]
        self.input: dict[str, Any] = order["input"]  # RFC 7951, with defaults filled in.
        self.variables: dict[str, str] = order["variables"]  # Of the nano component.
        self.operation: str = self.variables["OPERATION"]  # create, update or delete.
        self.opaque: dict[str, str] = order["opaque"]  # Kept with the instance, and seen by its templates.
        self._ask = ask

    def _request(self, ask: str, text: str, variables: Mapping[str, object]) -> Any:
        texts = {name: _text(value) for name, value in variables.items()}
        return self._ask({"ask": ask, "text": text, "variables": texts})

    def xpath(self, expression: str, **variables: object) -> Any:
        """Evaluates XPath with the instance as its context. Nodes come as a list of their RFC 7951 values."""
        return self._request("xpath", expression, variables)

    def apply_template(self, name: str, /, **variables: object) -> None:
        """Applies templates/NAME.xml."""
        self._request("template", name, variables)

    def merge(self, data: Mapping[str, Any] | str) -> None:
        """Writes RFC 7951 data, or XML text, that starts from the top."""
        self._request("merge", data if isinstance(data, str) else json.dumps(data), {})

    def merge_device(self, device: str, config: Mapping[str, Any]) -> None:
        """Writes RFC 7951 data to one device's tree."""
        self.merge({"tailf-ncs:devices": {"device": [{"name": device, "config": config}]}})

    def delete(self, path: str) -> None:
        """Removes what is at the path, for as long as the instance asks for that."""
        self._request("delete", path, {})

    def allocate_id(self, pool: str, name: str, wanted: int | None = None) -> int:
        """A number from the pool. It is the same for as long as the instance asks under this name."""
        asked = "" if wanted is None else wanted
        return int(self.xpath("allocate-id($pool, $name, $wanted)", pool=pool, name=name, wanted=asked))

    def allocate_prefix(self, pool: str, name: str, length: int) -> str:
        """The same for an IP prefix, such as "10.0.0.4/30"."""
        return str(self.xpath("allocate-prefix($pool, $name, $length)", pool=pool, name=name, length=length))


@dataclass(frozen=True)
class Action:
    """One run of a queued action."""

    id: str  # The same each time that this action is tried, so it can serve as an idempotency key.
    path: str  # Of the node that it acts on.
    input: dict[str, Any]


def _text(value: object) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)
