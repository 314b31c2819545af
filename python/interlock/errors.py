"""What a task's calls raise."""

from __future__ import annotations

from typing import Any


class InterlockError(Exception):
    """The work was tried and the answer is no. The base of all the others."""

    kind = "failed"


class BadInput(InterlockError):
    """A broken pattern, an unknown function, a region that matches nothing."""

    kind = "input"


class Refused(InterlockError):
    """A rule, a conflict, a lock wait that timed out, or a token that does not allow it."""

    kind = "refused"


class Retry(InterlockError):
    """The task lost a deadlock, or its selection went stale, before it touched a device. Run it again."""

    kind = "retry"


class Held(InterlockError):
    """The task touched a device and cannot commit. It keeps its locks and waits for a person."""

    kind = "held"


class Unavailable(InterlockError):
    """The server or its store could not do its part."""

    kind = "unavailable"


class DeviceFailure(InterlockError):
    """A device function failed. If it writes, the task can no longer commit."""

    def __init__(self, message: str, failures: dict[str, str], results: dict[str, str]) -> None:
        super().__init__(message)
        self.failures = failures
        """Why it failed, by device."""
        self.results = results
        """What `apply` would have returned for the other devices."""


_BY_KIND = {cls.kind: cls for cls in (BadInput, Refused, Retry, Held, Unavailable)} | {
    "not-found": BadInput, "unauthorized": Refused, "forbidden": Refused}


def error_of(kind: str, message: str) -> InterlockError:
    return _BY_KIND.get(kind, InterlockError)(message)


def raise_if_error(answer: dict[str, Any]) -> None:
    if error := answer.get("error"):
        if error["kind"] == "failed" and answer.get("failures"):
            raise DeviceFailure(error["message"], answer["failures"], answer["results"])
        raise error_of(error["kind"], error["message"])
