"""The decorators that register a package's callbacks."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

registered: dict[str, Callable[..., Any]] = {}


def _register(*words: str) -> Callable[[Function], Function]:
    name = " ".join(word.rpartition(":")[2] for word in words)

    def keep(function: Function) -> Function:
        if registered.setdefault(name, function) is not function:
            raise ValueError(f"two callbacks are registered as {name}")
        return function

    return keep


def create(servicepoint: str, state: str = "", component_type: str = "*") -> Callable[[Function], Function]:
    """The create logic of a service, or of one state of a nano service. It is given a Service.

    It runs for dry runs too, and perhaps more than once, so it must have no effect but through the Service.
    """
    return _register("create", servicepoint, *((component_type, state) if state else ()))


def delete(servicepoint: str, state: str, component_type: str = "*") -> Callable[[Function], Function]:
    """Runs when a nano service backtracks out of a state. What it writes stays."""
    return _register("delete", servicepoint, component_type, state)


def pre_modification(servicepoint: str) -> Callable[[Function], Function]:
    """Runs before each create, update and delete. What it writes stays."""
    return _register("pre-modification", servicepoint)


def post_modification(servicepoint: str) -> Callable[[Function], Function]:
    """Runs after each create, update and delete. What it writes stays."""
    return _register("post-modification", servicepoint)


def action(name: str) -> Callable[[Function], Function]:
    """A post-action or a kicker's action. It is given an Action, may return a dict, and fails by raising."""
    return _register("action", name)
