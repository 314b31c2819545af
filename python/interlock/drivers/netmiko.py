"""The driver `netmiko`.

Netmiko knows how to prepare each vendor's session, gain privilege and save. It runs over the ssh program
here, not over Paramiko, so keys, agents, jump hosts and known hosts work as they do for every other driver.
"""

import importlib
import re
from typing import Any

from .protocol import Device, Driver, Refused
from .terminal import Terminal

_CLASSES: dict[str, Any] = importlib.import_module("netmiko.ssh_dispatcher").CLASS_MAPPER_BASE

# What NAPALM, Ansible, scrapli, NetBox and containerlab call the platforms.
_ALIASES = {
    "cisco_ios": "ios frr frrouting cisco_iol cisco_vios",
    "cisco_xe": "iosxe ios_xe cisco_iosxe cisco_ios_xe cisco_csr1000v cisco_c8000v cisco_cat9kv",
    "cisco_xr": "iosxr ios_xr cisco_iosxr cisco_ios_xr cisco_xrd cisco_xrv cisco_xrv9k",
    "cisco_nxos": "nxos nxos_ssh nx_os cisco_nx_os cisco_n9kv",
    "cisco_asa": "asa",
    "arista_eos": "eos ceos arista_ceos arista_veos",
    "juniper_junos": "junos",
    "alcatel_sros": "sros nokia_sros",
    "mikrotik_routeros": "routeros ros",
    "paloalto_panos": "panos",
    "dell_os10": "os10 dellos10",
}

# Their sections go by indentation, `no` removes a line, and a line takes effect as it is typed.
_LIKE_IOS = {
    "cisco_ios",
    "cisco_xe",
    "cisco_nxos",
    "cisco_asa",
    "arista_eos",
    "dell_os10",
    "dell_os9",
    "dell_force10",
    "ruckus_fastiron",
    "brocade_fastiron",
}

_COMPLAINT = re.compile(
    r"^ *(% ?(?!warning|note|\w+-\d-)\S|error\b|syntax error|unknown command|invalid input)",
    re.IGNORECASE | re.MULTILINE,
)
_PATIENCE_SECONDS = 15.0


def device_type_for(platform: str) -> str:
    name = re.sub(r"[- ]", "_", platform.lower().rpartition(".")[2])
    for device_type, aliases in _ALIASES.items():
        if name in aliases.split():
            return device_type
    if name.removesuffix("_ssh") not in _CLASSES:
        raise Refused(
            f"Netmiko has no ssh driver for the platform {platform!r}: set `platform` or "
            "`netmiko_type` to one that it has, such as cisco_ios, or name another `driver`"
        )
    return name.removesuffix("_ssh")


class _Channel:
    """A Terminal as Paramiko's channel. A read waits for the prompt, so Netmiko need not sleep and guess."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._unanswered = False
        self._asking = False
        self.secret: bytes | None = None
        terminal.await_prompt(2, echoed=False)

    def sendall(self, data: bytes) -> None:
        # Netmiko types the enable password even if the device has not asked, which would log it as a command.
        self._terminal.write(b"\n" if data.strip() == self.secret and not self._asking else data)
        self._unanswered = True

    def recv_ready(self) -> bool:
        if self._unanswered:
            self._terminal.await_prompt(_PATIENCE_SECONDS)
            self._unanswered, self._asking = False, self._terminal.asking
        return bool(self._terminal.screen) or self._terminal.receive(0)

    def recv(self, size: int) -> bytes:
        if not self.recv_ready() and (self._asking or not self._terminal.receive(_PATIENCE_SECONDS)):
            raise TimeoutError
        data = bytes(self._terminal.screen[:size])
        del self._terminal.screen[:size]
        return data

    def settimeout(self, seconds: float) -> None:
        pass


class NetmikoDriver(Driver):
    """Subclass it in drivers/NAME.py to change how one platform is handled."""

    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self.device_type = device_type_for(device.setting("netmiko_type") or device.setting("platform") or "")
        secret = device.setting("enable_password")
        self.terminal = device.terminal()
        channel = _Channel(self.terminal)
        if b"FRRouting" in self.terminal.screen or device.setting("platform") == "frr":
            self.dialect = "frr"
        self._shown: set[str] = set()

        def establish(connection: Any, *_: Any, **__: Any) -> None:
            connection.remote_conn = channel
            connection.special_login_handler()

        kind = type("OverSsh", (_CLASSES[self.device_type],), {"establish_connection": establish})
        #: Netmiko's connection.
        self.netmiko = kind(
            host=device.name,
            device_type=self.device_type,
            secret=secret or "",
            fast_cli=True,
            global_delay_factor=0.001,
            encoding="utf-8",
        )
        self.netmiko.base_prompt = ""  # A prompt can change, and the channel has waited for it already.
        wanted = device.setting("enable")
        if str(wanted).lower() in ("true", "yes", "1") or (wanted is None and secret):
            channel.secret = secret.strip().encode() if secret and secret != "enable" else None
            try:
                self.netmiko.enable()
            except ValueError:
                raise Refused("the device did not accept enable_password") from None
            channel.secret = None

    def _run(self, line: str, lines_judged: int | None = None) -> str:
        if self.device.overdue:
            raise Refused("the time was up before all commands were sent")
        answer = self.terminal.ask(line)
        if _COMPLAINT.search("\n".join(answer.split("\n")[:lines_judged])):
            raise Refused(f"{line}\n{answer.strip()}")
        return answer

    def command(self, text: str) -> str:
        answer = "".join(self._run(line, lines_judged=3) for line in text.splitlines() if line.strip())
        if self.terminal.asking:
            raise Refused(f"the device asked {self.terminal.last_line!r}; give the answer as the next line")
        return answer

    def read_config(self) -> str:
        if self.device_type not in _LIKE_IOS:
            raise Refused(
                f"a configuration of {self.device_type} cannot be compared or restored line by "
                "line; use `driver: netconf`, or functions that run commands"
            )
        text = self.command("show running-config")
        self._shown = {line.strip() for line in text.split("\n")}
        return text

    def _set(self, line: str) -> None:
        """FRR removes many a line only by its first words, and does nothing on a command that it lacks."""
        words = line.split()
        fewest = 4 if words[1:2] == ["neighbor"] else 2 if line.startswith(" ") else 3
        removal = self.dialect == "frr" and words[:1] == ["no"] and " ".join(words[1:]) in self._shown
        while True:
            try:
                self._run(" ".join(words) if removal else line.strip())
                return
            except Refused as refusal:
                if not removal or len(words) <= fewest or "% Unknown command" not in str(refusal):
                    raise
            words.pop()

    def configure(self, commands: list[str]) -> None:
        self._run("configure terminal")
        try:
            for line in commands:
                self._set(line)
                if self.terminal.asking:
                    question = self.terminal.last_line
                    self.terminal.ask("no")
                    raise Refused(f"{line.strip()}\nthe device asked {question!r}")
        finally:
            if "(" in self.terminal.last_line:
                self.terminal.ask("end")

    def save(self) -> None:
        answer = self.netmiko.save_config()
        if _COMPLAINT.search(answer) or re.search(r"can't open|failed", answer, re.IGNORECASE):
            raise Refused(f"the startup configuration was not saved: {answer.strip()}")

    def alive(self) -> bool:
        if self.terminal.asking:
            return False
        self.terminal.ask("")
        return True
