"""Where a server is, and opening a socket to it."""

from __future__ import annotations

import json
import os
import socket

from .errors import BadInput, Unavailable, raise_if_error


class Address:
    """A team's servers if any are named, and otherwise the workspace's own."""

    def __init__(self, workspace: str, server: str | None = None, token: str | None = None,
                 ca: str | None = None) -> None:
        self.workspace = workspace
        named = server or os.environ.get("INTERLOCK_SERVER") or ""
        self.servers = [] if named == "local" else named.replace(",", " ").split()
        self.ca = ca or os.environ.get("INTERLOCK_CA") or None
        self._token = token or os.environ.get("INTERLOCK_TOKEN") or ""
        self._insists_on_local = named == "local"
        self._has_own_token = bool(token)

    def authorization(self) -> str:
        """The header line. A token that is set for a team's server means nothing to one's own."""
        words = self._token.split() if self.servers or self._insists_on_local or self._has_own_token else []
        if len(words) > 1:
            raise BadInput("a token is one word, such as `interlock token create` prints")
        return f"Authorization: Bearer {words[0]}\r\n" if words else ""

    def is_surely_local(self) -> bool:
        """Whether there is no need to ask the command, which is slow, what interlock.yaml names."""
        if self._insists_on_local:
            return True
        with open(os.path.join(self.workspace, "interlock.yaml"), "rb") as settings:
            return not any(b"server" in line.partition(b"#")[0] for line in settings)

    def ask_command(self) -> None:
        """Has the `interlock` command find the workspace, and start its server or name the team's."""
        import subprocess  # Only a first call needs it, and it is slow to import.

        command = [os.environ.get("INTERLOCK", "interlock"), "-C", self.workspace, "--json", "status"]
        environment = {**os.environ, "INTERLOCK_TOKEN": self._token, "INTERLOCK_CA": self.ca or ""}
        try:
            answer = json.loads(subprocess.run(command, capture_output=True, env=environment).stdout)
        except (OSError, ValueError) as error:
            raise Unavailable(f"cannot start the server with {command[0]}: {error}") from None
        raise_if_error(answer)
        if "servers" in answer:
            self.servers, self.ca = answer["servers"], answer["ca"] or None
        else:
            self.workspace = answer["workspace"]

    def open_local(self) -> socket.socket:
        # A socket's path has room for 108 bytes, so it goes through a descriptor of its folder.
        folder = os.open(os.path.join(self.workspace, ".interlock"), os.O_RDONLY)
        channel = socket.socket(socket.AF_UNIX)
        try:
            channel.connect(f"/proc/self/fd/{folder}/server.sock")
        except OSError:
            channel.close()
            raise
        finally:
            os.close(folder)
        return channel

    def open_remote(self, url: str, timeout: float) -> tuple[socket.socket, str]:
        """Returns a socket that has this timeout, and the Host header's value."""
        from ipaddress import ip_address
        from urllib.parse import urlsplit

        try:
            parts = urlsplit(url)
            port = parts.port or (443 if parts.scheme == "https" else 80)
        except ValueError as error:
            raise BadInput(f"{url} is not a server's address: {error}") from None
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise BadInput(f"a server's address is https://HOST[:PORT], unlike {url}")
        places = [found[4] for found in socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM)]
        if parts.scheme == "http" and not all(ip_address(place[0]).is_loopback for place in places):
            raise BadInput(f"{url} is not loopback, and a token must not travel in clear text: use https://")
        channel = socket.create_connection((parts.hostname, port), timeout)
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in (("NODELAY", 1), ("KEEPIDLE", 15), ("KEEPINTVL", 15), ("USER_TIMEOUT", 60_000)):
            if hasattr(socket, f"TCP_{name}"):  # Not all are there outside Linux.
                channel.setsockopt(socket.IPPROTO_TCP, getattr(socket, f"TCP_{name}"), value)
        return (self._secure(channel, parts.hostname) if parts.scheme == "https" else channel), parts.netloc

    def _secure(self, channel: socket.socket, host: str) -> socket.socket:
        import ssl

        with channel:  # The TLS socket takes its descriptor over.
            try:
                context = ssl.create_default_context(cafile=self.ca)
            except OSError as error:
                raise BadInput(f"{self.ca} is not a certificate in PEM form: {error.strerror}") from None
            try:
                return context.wrap_socket(channel, server_hostname=host)
            except ssl.SSLCertVerificationError as error:
                raise BadInput(f"the certificate of {host} is not trusted: {error.verify_message}; "
                               "`ca` or INTERLOCK_CA names its authority") from None
