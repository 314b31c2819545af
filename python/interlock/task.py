"""A task: one transaction."""

from __future__ import annotations

import os
from contextvars import ContextVar
from types import TracebackType
from typing import Any, Literal

from .address import Address
from .connection import Connection
from .errors import BadInput, InterlockError, Unavailable, error_of


class Session:
    """A running task, as its regions use it."""

    def __init__(self, connection: Connection, task_id: int) -> None:
        self.connection = connection
        self.id = task_id

    def call(self, operation: str, fields: dict[str, Any]) -> dict[str, Any]:
        return self.connection.post(f"/tasks/{self.id}/{operation}", fields)

    def abort(self, error: BaseException, place: str = "") -> dict[str, Any]:
        kind = error.kind if isinstance(error, InterlockError) else "failed"
        cause = str(error) if isinstance(error, InterlockError) else f"{type(error).__name__}: {error}"
        return self.call("abort", {"kind": kind, "message": place + cause.removesuffix(": ")})


_entered: ContextVar[Session] = ContextVar("interlock.task")
_joined: Session | None = None


def joined_session() -> Session | None:
    """The task of the `interlock run` that started this process, if one did."""
    global _joined
    if _joined is None and "INTERLOCK_TASK" in os.environ:
        connection = Connection(Address(os.environ.get("INTERLOCK_WORKSPACE", ".")), start=False)
        _joined = Session(connection, int(os.environ["INTERLOCK_TASK"]))
    return _joined


def current_session() -> Session:
    session = _entered.get(None) or joined_session()
    if session is None:
        raise BadInput("there is no task: run the script with `interlock run`, or use `with Task(folder):`")
    return session


class Task:
    """A transaction in a program of your own. Each `Network` made within the `with` block belongs to it.

    It commits when the block ends, and raises if it cannot. If the block raises or the process dies, the task
    is aborted, or held if it touched a device. Entering the same object again after `Retry` keeps its age and
    asks at once for all the locks that it turned out to need.

    For a team's server, `server` is its URL, or several between commas, and `ca` the file of the certificate
    that vouches for it. These and `token` are by default INTERLOCK_SERVER, INTERLOCK_CA and INTERLOCK_TOKEN,
    or else what the workspace's interlock.yaml names. Such a server gives up a task that it has heard nothing
    of for `lease` seconds; a thread keeps it informed.
    """

    def __init__(self, workspace: str | os.PathLike[str] = ".", *, name: str = "task", dry_run: bool = False,
                 urgent: bool = False, on_failure: Literal["hold", "rollback"] = "hold",
                 lock_timeout: float | None = None, failure_budget: int = 0,
                 take_over: int | None = None, server: str | None = None, token: str | None = None,
                 ca: str | os.PathLike[str] | None = None, lease: float = 60) -> None:
        self._address = Address(os.fspath(workspace), server, token, None if ca is None else os.fspath(ca))
        self._lease = lease
        self._fields = {"name": name, "dry_run": dry_run, "urgent": urgent, "on_failure": on_failure,
                        "lock_timeout": lock_timeout, "failure_budget": failure_budget,
                        "take_over": take_over}
        self.report: dict[str, Any] = {}
        """The task as the server last reported it: `id`, `state`, `rollback` and more."""

    @property
    def id(self) -> int:
        return int(self.report["id"])

    def __enter__(self) -> Task:
        if "INTERLOCK_TASK" in os.environ:
            raise BadInput("a script under `interlock run` is a task already, and cannot begin another")
        fields: dict[str, Any] = {name: value for name, value in self._fields.items() if value is not None}
        if self.report.get("failure", {}).get("kind") == "retry":
            fields["retry_of"] = self.id
        fields.update(attach=True, lease=self._lease)
        connection = Connection(self._address, start=True)
        try:
            self.report = connection.post_as_user("/tasks", fields)
        except InterlockError:
            connection.close()
            raise
        connection.keep_alive(self.id, self._lease)
        self._session = Session(connection, self.id)
        self._token = _entered.set(self._session)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 trace: TracebackType | None) -> None:
        _entered.reset(self._token)
        try:
            if error is None:
                self._commit()
            else:
                self.report = self._session.abort(error)
        except Unavailable:
            if error is None:  # Otherwise the first error says more, and the lost connection aborts the task.
                raise
        finally:
            self._session.connection.close()

    def _commit(self) -> None:
        detail = "outcomes" if self._fields["dry_run"] else "summary"
        self.report = self._session.call(f"commit?detail={detail}", {})
        if failure := self.report.get("failure"):
            state = self.report["state"]
            kind = {"aborted": failure["kind"], "held": "held"}.get(state, "failed")
            raise error_of(kind, f"task {self.id} is {state}: {failure['message']}")
