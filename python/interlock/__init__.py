"""Network changes as transactions.

A script run by `interlock run` is one task, and commits when it ends without an error:

    from interlock import Network, f_drain, f_push, f_undrain

    pod = Network(r"dc1\\.pod3\\..*")
    pod.apply(f_drain)
    pod.set("firmware", "9.2")
    pod.apply(f_push)
    pod.apply(f_undrain)

Any other program makes its tasks with `with Task(workspace):`.
"""

from .errors import BadInput, DeviceFailure, Held, InterlockError, Refused, Retry, Unavailable
from .functions import (Function, f_alloc_ip, f_dealloc_ip, f_drain, f_optic_test, f_p4_cost, f_ping_test,
                        f_push, f_undrain, f_upgrade)
from .links import Link
from .network import Network, declare, to_regex
from .task import Task, joined_session

__all__ = [
    "BadInput", "DeviceFailure", "Function", "Held", "InterlockError", "Link", "Network", "Refused", "Retry",
    "Task", "Unavailable", "declare", "f_alloc_ip", "f_dealloc_ip", "f_drain", "f_optic_test", "f_p4_cost",
    "f_ping_test", "f_push", "f_undrain", "f_upgrade", "to_regex",
]


def __getattr__(name: str) -> Function:
    """Lets the workspace's own functions be imported too: functions/reboot.yaml is `f_reboot`."""
    if not name.startswith("f_"):
        raise AttributeError(f"module 'interlock' has no attribute {name!r}")
    if session := joined_session():  # A misspelt name then stops the script before it touches anything.
        session.call("function", {"function": name})
    return Function(name)
