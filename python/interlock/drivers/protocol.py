"""What a driver is given, and what it provides."""

import time
from typing import Any, Callable

from .terminal import Terminal


class Refused(Exception):
    """The device, or the driver, said no. Raise ConnectionError instead if the outcome is not known."""


class Device:
    """The device of the call being served. A secret comes resolved, and is masked from then on."""

    def __init__(self, name: str, ask: Callable[[str, str], Any]) -> None:
        self.name = name
        self.deadline = 0.0
        self._ask = ask

    def attribute(self, name: str) -> Any:
        """The attribute as the task sees it, or None."""
        return self._ask("attribute", name)

    def setting(self, name: str) -> Any:
        """A connection setting, such as host, username or password, or None."""
        return self._ask("setting", name)

    def terminal(self) -> Terminal:
        """Logs in with the ssh program, under the device's connection settings."""
        login = self._ask("login", "")
        try:
            return Terminal(login["arguments"], login["environment"], login["folder"])
        except ConnectionError as error:
            raise Refused(self._ask("explain", str(error))) from None

    @property
    def overdue(self) -> bool:
        """Whether the call's time is up. Nothing more should be sent then."""
        return time.monotonic() > self.deadline


class Driver:
    """One session with one device, in a process of its own. It is kept between calls.

    Define the methods that the device needs. A method f_NAME(self, arguments) -> str | None serves the
    function of that name.
    """

    #: How the configuration's lines nest and are removed: "ios" or "frr".
    dialect = "ios"

    def __init__(self, device: Device) -> None:
        self.device = device

    def read_config(self) -> str:
        """The running configuration."""
        raise Refused("this driver has no read_config()")

    def configure(self, commands: list[str]) -> None:
        """Runs the commands in configuration mode, and raises Refused at the first that is rejected."""
        raise Refused("this driver has no configure()")

    def save(self) -> None:
        """Makes the running configuration the one that the device starts with, where the two differ."""

    def command(self, text: str) -> str:
        """Runs one or more lines outside configuration mode, and returns what the device answered."""
        raise Refused("this driver has no command()")

    def alive(self) -> bool:
        """Asked before the session is used again. False has a new one opened."""
        return True
