"""Drivers in Python. A workspace's drivers/NAME.py defines one subclass of Driver; see docs/drivers.md."""

from .protocol import Device, Driver, Refused
from .terminal import Terminal

__all__ = ["Device", "Driver", "Refused", "Terminal"]
